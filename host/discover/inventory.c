#include "host/discover/inventory.h"

#include "host/base/system.h"
#include "host/base/text.h"
#include "host/discover/icd.h"

#include <stdlib.h>
#include <string.h>

static json_t *list_sources(const bool wanted[BACKEND_COUNT])
{
    json_t *sources = json_array();
    for (size_t b = 0; b < BACKEND_COUNT; b++) {
        json_t *icds = wanted[b] && backends[b] == &opencl_backend ? icd_libraries() : NULL;
        for (size_t i = 0; wanted[b] && (i == 0 || i < json_array_size(icds)); i++)
            json_array_append_new(sources, json_pack("{ss sO*}", "backend", backends[b]->name,
                                                     "icd", json_array_get(icds, i)));
        json_decref(icds);
    }
    return sources;
}

static json_t *backend_entry(json_t *inventory, const json_t *source)
{
    return json_object_get(json_object_get(inventory, "backends"), js_get_text(source, "backend"));
}

static void add_problem(json_t *inventory, const json_t *source, const char *problem)
{
    char text[1024] = "";
    const char *icd = js_get_text(source, "icd"), *slash = strrchr(icd, '/');
    text_append(text, sizeof text, "%s%s%s", slash ? slash + 1 : icd, icd[0] ? ": " : "", problem);
    js_add_text(backend_entry(inventory, source), "problems", "%s", text);
}

/* A preloaded tool, or a loader that ignores the environment, shows each worker the same devices.
 */
static bool listed_before(const json_t *inventory, const json_t *device, const json_t *place)
{
    static const char *const fields[] = {"backend", "name",        "driver",
                                         "uuid",    "pci_address", "toolchain"};
    const json_t *other;
    size_t index;
    json_array_foreach (json_object_get(inventory, "devices"), index, other) {
        const json_t *source =
            json_object_get(json_object_get(inventory, "sources"), js_get_text(other, "id"));
        bool same = js_get_number(source, "index") == js_get_number(place, "index");
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            same = same && json_equal(json_object_get(device, fields[i]),
                                      json_object_get(other, fields[i]));
        if (same)
            return true;
    }
    return false;
}

static void add_devices(json_t *inventory, const json_t *source, const json_t *devices)
{
    json_t *entry = backend_entry(inventory, source), *device;
    size_t index;
    json_array_foreach (devices, index, device) {
        json_t *place = json_deep_copy(source);
        js_set_number(place, "index", (double)index);
        json_object_set(place, "kind", json_object_get(device, "kind"));
        /* cudaN and hipN are the runtime's own ordinals, even if an earlier device is broken. */
        double count = js_get_number(entry, "devices");
        js_set_text(device, "id", "%s%.0f", js_get_text(source, "backend"),
                    js_is(source, "backend", "opencl") ? count : (double)index);
        if (json_object_get(device, "error")) {
            char text[700];
            snprintf(text, sizeof text, "device %zu: %s", index, js_get_text(device, "error"));
            add_problem(inventory, source, text);
            js_set_number(entry, "broken", js_get_number(entry, "broken") + 1);
        } else if (!listed_before(inventory, device, place)) {
            json_array_append(json_object_get(inventory, "devices"), device);
            json_object_set(json_object_get(inventory, "sources"), js_get_text(device, "id"),
                            place);
            js_set_number(entry, "devices", count + 1);
        }
        json_decref(place);
    }
}

static void collect_answer(json_t *inventory, const json_t *source, struct process *process,
                           double deadline)
{
    json_t *reply;
    struct error error;
    enum reception reception = process_receive(process, deadline, &reply, &error);
    if (reception == DEADLINE_PASSED)
        error_set(&error, "the driver did not answer in %g s (--driver-timeout)",
                  process->supervision->driver_timeout);
    if (!reply || json_object_get(reply, "error"))
        add_problem(inventory, source, reply ? js_get_text(reply, "error") : error.text);
    add_devices(inventory, source, json_object_get(reply, "devices"));
    json_decref(reply);
    process_stop(process, true);
}

json_t *inventory_take(const struct supervision *supervision, const bool wanted[BACKEND_COUNT])
{
    json_t *inventory = json_pack("{s[] s{} s{}}", "devices", "sources", "backends");
    for (size_t b = 0; b < BACKEND_COUNT; b++)
        if (wanted[b])
            json_object_set_new(json_object_get(inventory, "backends"), backends[b]->name,
                                json_pack("{si si s[] ss}", "devices", 0, "broken", 0, "problems",
                                          "remedy", backends[b]->remedy));

    json_t *sources = list_sources(wanted);
    size_t count = json_array_size(sources);
    struct process *processes = calloc(count + 1, sizeof *processes);
    double deadline = system_now() + supervision->driver_timeout;
    for (size_t i = 0; i < count; i++) {
        struct error error = {"out of memory"};
        if (!processes ||
            process_start(&processes[i], supervision, json_array_get(sources, i), &error))
            add_problem(inventory, json_array_get(sources, i), error.text);
    }
    for (size_t i = 0; processes && i < count; i++)
        if (processes[i].pid)
            collect_answer(inventory, json_array_get(sources, i), &processes[i], deadline);
    free(processes);
    json_decref(sources);
    return inventory;
}

void inventory_problems(const json_t *inventory, const char *backend, char *text, size_t size)
{
    const json_t *entry = json_object_get(json_object_get(inventory, "backends"), backend);
    const json_t *problems = json_object_get(entry, "problems");
    text[0] = '\0';
    for (size_t i = 0; i < json_array_size(problems); i++)
        text_add_item(text, size, "; ", json_string_value(json_array_get(problems, i)));
    if (!text[0] && js_get_number(entry, "devices") == 0)
        text_append(text, size, "no driver shows a device");
}
