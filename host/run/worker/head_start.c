#include "host/run/worker/head_start.h"

#include "bench/table.h"
#include "host/base/text.h"
#include "host/judge/verdict/evaluate.h"

/* Starting a builder costs as much as a few programs do. */
enum { PROBES_A_BUILDER = 4 };

/* Enough to finish a program that is in the cache, and so to leave no temporary file there. */
static const double parting_seconds = 0.1;

/* All is compiled before the first probe. Where the compiler is not serial, the worker's threads
 * do that. A GPU's OpenCL gets no builders, since each would hold a context. */
static void compile_all(struct head_start *head_start)
{
    struct runner *runner = head_start->runner;
    struct builders *builders = &head_start->builders;
    if (capabilities_of(head_start->device)->compiles_serially)
        builders_start(builders, runner->supervision, runner->source,
                       json_array_size(head_start->names) / PROBES_A_BUILDER);
    for (size_t i = 0; i <= builders->count; i++) {
        json_t *job = json_pack("{sO si si}", "compile", head_start->names, "share", (int)i,
                                "shares", (int)builders->count + 1);
        if (i < builders->count)
            builders_send(builders, i, json_incref(job));
        else
            json_decref(runner_run(runner, job));
        json_decref(job);
    }
    builders_end(builders, runner->supervision->probe_timeout);
}

static json_t *every_nth(const json_t *names, size_t from, size_t to, size_t step)
{
    json_t *some = json_array();
    for (size_t i = from; i < to; i += step)
        json_array_append(some, json_array_get(names, i));
    return some;
}

/* Takes the names. The probes choose their variants and block sizes by their priors. */
static json_t *rehearsal_job(const struct head_start *head_start, json_t *names)
{
    const json_t *selected = head_start->device->selected.keys;
    json_t *keys = json_object(), *priors = json_object();
    for (size_t i = 0; i < json_array_size(selected); i++)
        json_object_set_new(keys, js_text_at(selected, i), json_true());
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *own = evaluate_priors(head_start->device, probe_named(js_text_at(names, i)));
        json_object_update(priors, own);
        json_decref(own);
    }
    return json_pack("{so ss so so}", "rehearsal", names, "effort", head_start->selection->effort,
                     "keys", keys, "priors", priors);
}

static void start_in_background(struct head_start *head_start, size_t first_timed)
{
    const size_t count = json_array_size(head_start->names);
    json_t *source = json_deep_copy(head_start->runner->source);
    json_object_set_new(source, "in_background", json_true());
    builders_start(&head_start->builders, head_start->runner->supervision, source,
                   first_timed >= PROBES_A_BUILDER ? (count - first_timed) / PROBES_A_BUILDER + 1
                                                   : 0);
    json_decref(source);
    for (size_t i = 0; i < head_start->builders.count; i++)
        builders_send(
            &head_start->builders, i,
            json_pack("{so}", "bundle", every_nth(head_start->names, first_timed, count, 1)));
}

static void rehearse_in_background(struct head_start *head_start, size_t first_timed)
{
    const struct builders *builders = &head_start->builders;
    for (size_t i = 0; i < builders->count; i++)
        builders_send(builders, i,
                      rehearsal_job(head_start, every_nth(head_start->names, first_timed + i,
                                                          json_array_size(head_start->names),
                                                          builders->count)));
}

/* The worker starts from the other end, and so shares whatever the builders have left. */
static void catch_up(struct head_start *head_start, size_t first_timed)
{
    json_t *backwards = json_array();
    for (size_t i = json_array_size(head_start->names); i-- > first_timed;)
        json_array_append(backwards, json_array_get(head_start->names, i));
    json_t *job = rehearsal_job(head_start, backwards);
    json_decref(runner_run(head_start->runner, job));
    json_decref(job);
}

static bool is_prior_of_any(const char *name, const json_t *names, size_t from)
{
    for (size_t i = from; i < json_array_size(names); i++) {
        const struct probe *probe = probe_named(js_text_at(names, i));
        for (size_t k = 0; k < MAX_NEEDS && probe->needs[k]; k++)
            if (text_equal(probe->needs[k], name))
                return true;
    }
    return text_equal(name, HINT_PROBE);
}

/* The place just after the last untimed probe whose figure a timed one is told. */
static size_t first_rehearsable(const json_t *names, size_t first_timed)
{
    size_t place = first_timed;
    while (place && !is_prior_of_any(js_text_at(names, place - 1), names, first_timed))
        place--;
    return place;
}

/* The untimed probes have one bundle, and the rest another, which builders compile and rehearse
 * meanwhile. The driver may keep no cache, so the worker never waits for them. */
static void prepare_cpu(struct head_start *head_start, size_t index)
{
    const json_t *names = head_start->names;
    const size_t count = json_array_size(names);
    size_t first_timed = 0;
    while (first_timed < count && probe_is_untimed(probe_named(js_text_at(names, first_timed))))
        first_timed++;
    if (index == 0 && first_timed < count)
        start_in_background(head_start, first_timed);
    if (index == 0 && first_timed > 0)
        runner_set_bundle(head_start->runner, every_nth(names, 0, first_timed, 1));
    if (index <= first_timed && index == first_rehearsable(names, first_timed))
        rehearse_in_background(head_start, first_timed);
    if (index != first_timed)
        return;
    runner_set_bundle(head_start->runner, every_nth(names, first_timed, count, 1));
    if (head_start->builders.count)
        catch_up(head_start, first_timed);
    head_start_end(head_start);
}

void head_start_prepare(struct head_start *head_start, size_t index)
{
    if (head_start->device->kind == KIND_CPU)
        prepare_cpu(head_start, index);
    else if (index == 0)
        compile_all(head_start);
}

void head_start_end(struct head_start *head_start)
{
    builders_end(&head_start->builders, parting_seconds);
}
