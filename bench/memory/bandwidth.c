/* memory.*_bandwidth: device memory, on a working set well past the last cache. No launch goes over
 * a byte twice. */
#include "bench/memory/stream.h"
#include "host/base/text.h"
#include "host/probe/sampling/series.h"

#include <math.h>

#define RUNTIME_COPY "memory.runtime_copy_bandwidth"

/* A working set must be this many times the last cache. Where memory is dear, it is ample times. */
static const double least_excess = 4, ample_excess = 16, least_per_core = 16 << 20;
static const double usual_last_cache = 16 << 20; /* other work may hide it from its probe */

#define MEMORY_BANDWIDTH                                                         \
    .unit = "bytes/s", .property_class = CLASS_CEILING, .better = BETTER_HIGHER, \
    .noise = {0.01, 0.25}, .section = SECTION_BANDWIDTH, .peak = PEAK_MEMORY, .past_caches = true

/* In the order of enum stream_operation. */
static const struct metric metrics[] = {
    {"memory.read_bandwidth", "sums of incompressible data, tuned over width, order and residency",
     .title = "Reading memory", MEMORY_BANDWIDTH},
    {"memory.write_bandwidth", "the same for writing it", .title = "Writing memory",
     MEMORY_BANDWIDTH},
    {"memory.copy_bandwidth", "the same for a copy, counting bytes read and written",
     .title = "Copying memory", MEMORY_BANDWIDTH},
    {"memory.triad_bandwidth", "the same for a = b + s * c", .title = "Triad", MEMORY_BANDWIDTH},
    {RUNTIME_COPY, "the runtime's own copy, counting bytes read and written",
     .title = "The runtime's copy", MEMORY_BANDWIDTH},
};

/* The likeliest come first. */
static const struct {
    const char *kinds;
    enum isa isa; /* if it is only for one vendor */
    struct stream_variant variant;
} variants[] = {
    {"gpu", ISA_NONE, {4, 4, 256, .order = ORDER_TICKETS}},
    {"gpu", ISA_NONE, {4, 4, 256, .order = ORDER_INTERLEAVED}},
    {"gpu", ISA_NONE, {4, 4, 256, .order = ORDER_RUNS}},
    {"gpu", ISA_NONE, {1, 8, 256, .order = ORDER_INTERLEAVED}},
    {"gpu", ISA_AMD, {4, 4, 256, ORDER_INTERLEAVED, .bypass = true}},
    {"cpu,other", ISA_NONE, {16, 8, 1, ORDER_RUNS, .bypass = true, .read_streams = 8}},
    {"cpu", ISA_NONE, {16, 4, 1, ORDER_RUNS, .halves = true, .read_streams = 4}},
    {"cpu", ISA_NONE, {16, 8, 1, .order = ORDER_RUNS}},
    {"cpu", ISA_NONE, {8, 8, 1, .order = ORDER_RUNS}},
};

static const struct stream_variant *variant_at(const struct target *target, size_t index)
{
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (text_matches(variants[i].kinds, kind_name(target->kind)) &&
            (!variants[i].isa || variants[i].isa == architecture_isa(target->architecture)) &&
            index-- == 0)
            return &variants[i].variant;
    return NULL;
}

static size_t variants_worth_trying(const struct harness *harness)
{
    /* A CPU's compiler takes as long over a variant as its tuning does. */
    const bool gpu = harness_target(harness)->kind == KIND_GPU;
    const size_t counts[] = {[EFFORT_QUICK] = gpu ? 2 : 1,
                             [EFFORT_DEFAULT] = gpu ? COUNT_OF(variants) : 2,
                             [EFFORT_FULL] = COUNT_OF(variants)};
    return counts[harness_effort(harness)];
}

static bool metric_at(const struct probe *probe, size_t index, struct metric *metric)
{
    return metric_from(metrics, COUNT_OF(metrics), index, metric);
}

static bool program(const struct probe *probe, const struct target *target, size_t index,
                    struct program *program)
{
    if (variant_at(target, index))
        stream_program(target, *variant_at(target, index), program);
    return variant_at(target, index) != NULL;
}

static void time_runtime_copy(struct harness *harness, const struct kernel *kernel,
                              const struct stream_memory *memory, json_t *raw)
{
    const size_t half = memory->bytes / 2;
    struct timed_calls timer = {0};
    while (timed_calls_go_on(harness, &timer))
        timed_calls_add(&timer, harness_copy(harness, memory->memory, half, memory->memory, half));
    stream_confirm_copy(harness, kernel, *variant_at(harness_target(harness), 0), memory, half,
                        half);
    timed_calls_record(&timer, (double)memory->bytes, raw);
    js_set_number(raw, "span", (double)memory->bytes);
}

static void collect(const struct probe *probe, struct harness *harness, json_t *raw)
{
    const struct target *target = harness_target(harness);
    const struct kernel *kernels[COUNT_OF(variants)] = {0};
    struct stream_memory memory;
    double units;
    if (!harness_require(harness, "compute_units", &units))
        return;
    /* A CPU may have a last cache for every few cores. */
    const double last = fmax(harness_prior(harness, "cache.global.size"), usual_last_cache);
    const bool dear = harness_shares_host_memory(harness) && harness_effort(harness) != EFFORT_FULL;
    if (!stream_allocate(
            harness, dear ? fmax(ample_excess * last, least_per_core * units) : INFINITY, &memory))
        return;
    size_t count = 0;
    const size_t most = variants_worth_trying(harness);
    while (count < most && (kernels[count] = harness_build(harness, count)))
        count++;
    /* In this order, none spoils what a later one reads. */
    static const size_t order[] = {STREAM_READ, STREAM_TRIAD, STREAM_COPY, STREAM_TRIAD + 1,
                                   STREAM_WRITE};
    stream_fill(harness, kernels[0], *variant_at(target, 0), &memory);
    for (size_t n = 0; n < COUNT_OF(order) && harness_ok(harness); n++) {
        const size_t k = order[n];
        if (!harness_wants(harness, metrics[k].key))
            continue;
        json_t *part = js_object_at(raw, metrics[k].key);
        if (text_equal(metrics[k].key, RUNTIME_COPY)) {
            time_runtime_copy(harness, kernels[0], &memory, part);
            continue;
        }
        const struct stream_task task = {(enum stream_operation)k, memory.bytes, false};
        struct tuner tuner = {0};
        struct workload workload;
        for (size_t i = 0; i < count; i++)
            if (stream_workload(harness, kernels[i], *variant_at(target, i), &memory, task,
                                &workload))
                sampler_tune(harness, &tuner, &workload, i, part);
        stream_measure(harness, &tuner, part);
    }
}

static void analyse(const char *key, const json_t *raw, const json_t *priors,
                    struct finding *finding)
{
    const json_t *part = json_object_get(raw, key);
    if (text_equal(key, RUNTIME_COPY)) {
        series_to_call_rate(part, finding);
        finding->span = js_get_number(part, "span");
    } else {
        stream_to_finding(part, priors, finding);
    }
    if (js_get_number(part, "span") < least_excess * js_get_number(priors, "cache.global.size"))
        verdict_set(finding, VERDICT_INCONCLUSIVE,
                    "too little memory is free to get well past the last cache");
}

const struct probe bandwidth_probe = {
    .name = "memory.read_bandwidth",
    .version = 1,
    .needs = {"compute_units", "cache.levels"},
    .metric_at = metric_at,
    .program = program,
    .collect = collect,
    .analyse = analyse,
};
