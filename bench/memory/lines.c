#include "bench/memory/lines.h"

#include "bench/memory/curve.h"
#include "bench/memory/sweep.h"

#include <math.h>

enum { LEAST_STRIDE = 16, MOST_STRIDE = 1024, LEAST_BYTES = 512, ATTEMPTS = 3 };

/* A span no longer fits once latency has grown by this factor. A CPU's steps are higher, and so is
 * its noise. */
static const double gpu_onset = 1.2, cpu_onset = 1.6;
static const double doubled = 1.5, unchanged = 1.2;

static double capacity_of(const json_t *recorded, double onset)
{
    struct curve curve;
    curve_read(recorded, &curve);
    return curve_crossing(&curve, onset * curve.fit[0]);
}

static struct line candidate(const json_t *raw)
{
    const json_t *curves = json_object_get(raw, "strides");
    struct line line = {NAN, NAN, NULL, false};
    double before = NAN, earlier = NAN;
    for (size_t i = 0; !line.doubt && i < json_array_size(curves); i++) {
        const json_t *curve = json_array_get(curves, i);
        const double capacity = capacity_of(curve, js_get_number(raw, "onset"));
        if (isnan(capacity)) {
            line.doubt = "latency shows no first level of cache";
            line.no_step = i == 0;
        } else if (capacity >= doubled * before && i > 1) {
            return (struct line){js_get_number(curve, "stride") / 2, before, NULL, false};
        } else if (capacity > unchanged * earlier && i > 1) {
            line.doubt = "a wider stride lets more fit, but not twice as much";
        }
        earlier = fmax(earlier, capacity);
        before = capacity;
    }
    return line;
}

struct line lines_infer(const json_t *raw)
{
    const struct line line = candidate(raw);
    const json_t *at_line = json_object_get(raw, "at_line"),
                 *at_two = json_object_get(raw, "at_two_lines");
    if (isnan(line.size) ||
        (samples_differ(at_line, at_two) &&
         samples_undisturbed(at_line) > js_get_number(raw, "onset") * samples_undisturbed(at_two)))
        return line;
    return (struct line){
        NAN, NAN, "too noisy: the stride that seemed to fit did not when tried again", false};
}

/* The curves were taken one after another, so a spell of noise may have bent one. These two take
 * turns, on a span that fits only at the wider stride. */
static void confirm(struct chase *chase, struct line line, bool unshifted, json_t *raw)
{
    const double span = fmin(1.4 * line.capacity, (double)chase->span);
    struct walk walks[] = {{.chain = chain_over(span, (uint32_t)line.size)},
                           {.chain = chain_over(span, 2 * (uint32_t)line.size)}};
    walks[1].chain.shift = unshifted ? 0 : walks[1].chain.shift;
    chase_time(chase, walks, COUNT_OF(walks), MAX_CHASE_ROUNDS);
    json_object_set_new(raw, "at_line", walk_samples(&walks[0]));
    json_object_set_new(raw, "at_two_lines", walk_samples(&walks[1]));
}

/* Whether a span that did not fit at the last stride does better at this one without the shift.
 * Neither layout can make more fit than the lines allow, so the better one is the truer. */
static bool better_unshifted(struct chase *chase, double capacity, uint32_t stride)
{
    const struct chain chain = chain_over(fmin(1.7 * capacity, (double)chase->span), stride);
    struct walk walks[] = {{.chain = chain}, {.chain = chain}};
    walks[1].chain.shift = 0;
    chase_time(chase, walks, COUNT_OF(walks), chase->rounds / 2);
    json_t *shifted = walk_samples(&walks[0]), *unshifted = walk_samples(&walks[1]);
    const bool better = samples_undisturbed(unshifted) < 0.9 * samples_undisturbed(shifted);
    json_decref(shifted);
    json_decref(unshifted);
    return better;
}

static void attempt(struct chase *chase, bool again, json_t *raw)
{
    const double onset = chase->cpu ? cpu_onset : gpu_onset;
    struct sweep sweep = {LEAST_BYTES, 2 * chase->most_first, .until = onset, .refinements = 2,
                          .extra_seconds = again ? 0.5 : 0};
    js_set_number(raw, "onset", onset);
    json_object_set_new(raw, "strides", json_array());
    for (sweep.stride = LEAST_STRIDE; sweep.stride <= MOST_STRIDE; sweep.stride *= 2) {
        json_t *curve = sweep_measure(chase, &sweep);
        json_array_append_new(js_array_at(raw, "strides"), curve);
        const struct line line = candidate(raw);
        if (!isnan(line.size))
            confirm(chase, line, sweep.unshifted, raw);
        if (line.doubt || !isnan(line.size))
            return;
        sweep.to = 4 * chase->most_first;
        sweep.from = fmax(LEAST_BYTES, capacity_of(curve, onset) / 2.5);
        sweep.unshifted = better_unshifted(chase, capacity_of(curve, onset), 2 * sweep.stride);
    }
}

struct line lines_collect(struct chase *chase, json_t *raw)
{
    const size_t rounds = chase->rounds;
    struct line line = {.size = NAN};
    /* Few rounds are mostly enough on a CPU too, and what they suggest is confirmed by many. */
    if (rounds > CHASE_ROUNDS && harness_effort(chase->harness) != EFFORT_FULL) {
        chase->rounds = CHASE_ROUNDS;
        attempt(chase, false, raw);
        line = lines_infer(raw);
        chase->rounds = rounds;
    }
    /* Every CPU has a cache, so there only noise hides the step. */
    for (int i = 0; i < ATTEMPTS && isnan(line.size) && (!line.no_step || chase->cpu) &&
                    harness_ok(chase->harness);
         i++) {
        attempt(chase, i > 0, raw);
        line = lines_infer(raw);
    }
    return line;
}

double lines_capacity(const json_t *raw)
{
    const struct line line = lines_infer(raw);
    return isnan(line.size) ? capacity_of(json_array_get(json_object_get(raw, "strides"), 0),
                                          js_get_number(raw, "onset"))
                            : line.capacity;
}

void line_to_finding(struct line line, struct finding *finding)
{
    if (isnan(line.size))
        verdict_set(finding, VERDICT_INCONCLUSIVE, "%s",
                    line.doubt ? line.doubt : "no stride lets a larger span fit");
    else
        finding_set(finding, line.size, BOUND_EXACT);
}
