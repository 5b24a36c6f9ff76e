#include "host/probe/harness/bundle.h"

#include "host/base/embedded.h"
#include "host/base/text.h"
#include "host/probe/harness/compiler.h"

#include <stdlib.h>
#include <string.h>

/* The files that may be bundled, and what they and their headers declare besides the kernel. Those
 * names get the part's number, since OpenCL C has no namespaces. */
static const struct scope {
    const char *file, *names[10];
} scopes[] = {
    {"alu.cl", {"vector", "summand"}},
    {"constant_memory.cl", {0}},
    {"delay.cl", {0}},
    {"dependent_chain.cl", {0}},
    {"extent.cl", {0}},
    {"global_memory.cl", {0}},
    {"memory_atomics.cl", {0}},
    {"memory_banks.cl", {0}},
    {"memory_chase.cl", {"orders", "chain_link", "place_at", "word_at"}},
    {"memory_stream.cl",
     {"vector", "vector_words", "orders", "place_terms", "READ", "WRITE", "COPY", "TRIAD",
      "READ_IN_STREAMS"}},
    {"residency.cl", {"dawdle"}},
    {"shared_memory.cl", {0}},
    {"warp_size.cl", {0}},
};

static const struct scope *scope_of(const struct program *program)
{
    for (size_t i = 0; !program->tags_units && i < COUNT_OF(scopes); i++)
        if (text_equal(scopes[i].file, program->file))
            return &scopes[i];
    return NULL;
}

static void undefine_macros(const char *part, json_t *parts)
{
    static const char define[] = "#define ";
    for (const char *at = part; (at = strstr(at, define));) {
        at += strlen(define);
        json_array_append_new(parts, json_sprintf("#undef %.*s\n", (int)strcspn(at, " (\n"), at));
    }
}

void bundle_add(struct bundle *bundle, const struct program *program)
{
    const struct scope *scope = scope_of(program);
    char *source = scope ? compiler_source(program) : NULL;
    if (!bundle->kernels) {
        bundle->kernels = json_object();
        bundle->parts = json_pack("[sss]", embedded_text("dialect.h"),
                                  embedded_text("intrinsics.h"), embedded_text("stopwatch.h"));
    }
    if (source && !json_object_get(bundle->kernels, source)) {
        const size_t number = json_object_size(bundle->kernels);
        char renames[1024] = "";
        for (size_t i = 0; i == 0 || scope->names[i - 1]; i++) {
            const char *name = i ? scope->names[i - 1] : program->kernel;
            text_append(renames, sizeof renames, "#define %s %s_%zu\n", name, name, number);
        }
        json_t *part = json_sprintf("%s%s%s\n#line 1 \"%s\"\n%s\n", renames, program->defines,
                                    program->header ? embedded_text(program->header) : "",
                                    program->file, embedded_text(program->file));
        json_array_append_new(bundle->parts, part);
        undefine_macros(json_string_value(part), bundle->parts);
        json_object_set_new(bundle->kernels, source,
                            json_sprintf("%s_%zu", program->kernel, number));
    }
    free(source);
}

enum status bundle_load(struct bundle *bundle, const struct backend *backend, void *driver,
                        struct error *error)
{
    if (!json_object_size(bundle->kernels))
        return STATUS_OK;
    char *source = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&source, &size);
    for (size_t i = 0; stream && i < json_array_size(bundle->parts); i++)
        fputs(js_text_at(bundle->parts, i), stream);
    const json_t *name = json_object_iter_value(json_object_iter(bundle->kernels));
    const enum status status = !stream || fclose(stream)
                                   ? FAIL(error, "the host is out of memory")
                                   : backend->load(driver, &(struct code){source, size},
                                                   json_string_value(name), &bundle->first, error);
    free(source);
    if (status)
        bundle_empty(bundle, backend, driver);
    return status;
}

const char *bundle_find(const struct bundle *bundle, const struct program *program)
{
    char *source = bundle->kernels ? compiler_source(program) : NULL;
    const json_t *name = source ? json_object_get(bundle->kernels, source) : NULL;
    free(source);
    return json_string_value(name);
}

void bundle_empty(struct bundle *bundle, const struct backend *backend, void *driver)
{
    if (bundle->first.module)
        backend->unload(driver, &bundle->first);
    json_decref(bundle->kernels);
    json_decref(bundle->parts);
    *bundle = (struct bundle){0};
}
