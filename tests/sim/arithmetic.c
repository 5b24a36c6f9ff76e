/* The scalar and vector units. A thread only adds up what its operations cost, and the scheduler
 * books that when the thread next waits. */
#include "tests/sim/arithmetic.h"

#include "tests/sim/engine.h"
#include "tests/sim/numbers.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LAZY_OPERATIONS = 128 };

static struct cost {
    const char *name;
    double operations, usual_per_clock;
    double cycles, latency;
} costs[] = {
    [SIM_FP64] = {"fp64", 2, .usual_per_clock = 4},
    [SIM_FP32] = {"fp32", 2, .usual_per_clock = 256},
    [SIM_FP16] = {"fp16", 4, .usual_per_clock = 256},
    [SIM_BF16] = {"bf16", 4, .usual_per_clock = 256},
    [SIM_BF16_DOT] = {"bf16", 4, .usual_per_clock = 256},
    [SIM_INT32] = {"int32", 2, .usual_per_clock = 128},
    [SIM_INT8_DOT] = {"int8_dot", 8, .usual_per_clock = 512},
    [SIM_RCP] = {"special", 1, .usual_per_clock = 16},
};

static const struct element_type *f16, *bf16;

void arithmetic_reset(void)
{
    f16 = element_type_named("f16", 3);
    bf16 = element_type_named("bf16", 4);
    for (struct cost *cost = costs; cost <= costs + SIM_RCP; cost++) {
        char key[32];
        snprintf(key, sizeof key, "%s_per_clock", cost->name);
        cost->cycles =
            cost->operations / profile_number(profile_device(), key, cost->usual_per_clock);
        snprintf(key, sizeof key, "%s_latency", cost->name);
        cost->latency = profile_number(profile_device(), key, 0);
    }
}

union number {
    uint64_t bits;
    double wide;
    float single;
    int8_t bytes[4];
};

static float special(enum sim_operation which, float x)
{
    switch (which) {
    case SIM_RCP:
        return 1 / x;
    case SIM_RSQRT:
        return 1 / sqrtf(x);
    case SIM_SQRT:
        return sqrtf(x);
    case SIM_EXP2:
        return exp2f(x);
    case SIM_LOG2:
        return log2f(x);
    default:
        return cosf(x);
    }
}

/* Storing half of a union and loading all of it would stall the host. */
static union number from_single(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (union number){bits};
}

static union number evaluate(enum sim_operation which, union number x, union number a,
                             union number b)
{
    union number y = {0};
    const struct element_type *half = which == SIM_FP16 ? f16 : bf16;
    switch (which) {
    case SIM_FP32:
        return from_single(fmaf(x.single, a.single, b.single));
    case SIM_FP64:
        y.wide = fma(x.wide, a.wide, b.wide);
        break;
    case SIM_FP16:
    case SIM_BF16:
        for (size_t i = 0; i < 2; i++)
            element_write(half, &y, i,
                          element_read(half, &x, i) * element_read(half, &a, i) +
                              element_read(half, &b, i));
        break;
    case SIM_BF16_DOT:
        return from_single((float)(x.single +
                                   element_read(half, &a, 0) * element_read(half, &b, 0) +
                                   element_read(half, &a, 1) * element_read(half, &b, 1)));
    case SIM_INT32:
        y.bits = (uint32_t)(x.bits * a.bits + b.bits);
        break;
    case SIM_INT8_DOT:
        y = b;
        for (size_t i = 0; i < 4; i++)
            y.bits = (uint32_t)y.bits + (uint32_t)(x.bytes[i] * a.bytes[i]);
        break;
    default:
        return from_single(special(which, x.single));
    }
    return y;
}

uint64_t sim_compute(enum sim_operation which, uint64_t x, uint64_t a, uint64_t b)
{
    struct arithmetic *work = &engine_lane->arithmetic;
    if (engine_job.lazy && work->count++ >= LAZY_OPERATIONS)
        return x;
    const struct cost *cost = &costs[which < SIM_RCP ? which : SIM_RCP];
    work->pipe_cycles += cost->cycles;
    /* A dependency shows as an equal value. Plain arithmetic between two special functions hides
     * it, so those count as dependent when one thread runs alone. */
    if (which < SIM_RCP ? x == work->last_result : engine_job.threads == 1)
        work->chain_cycles += cost->latency;
    return work->last_result =
               evaluate(which, (union number){x}, (union number){a}, (union number){b}).bits;
}

void sim_take_step(const char *text)
{
    static struct last_text last;
    static struct cost step_cost;
    struct arithmetic *work = &engine_lane->arithmetic;
    const char *glob;
    const json_t *cost;
    if (!engine_text_repeats(&last, text)) {
        step_cost = (struct cost){text, .cycles = 1.0 / 64, .latency = 4};
        json_object_foreach (json_object_get(profile_device(), "steps"), glob, cost)
            if (fnmatch(glob, text, 0) == 0) {
                step_cost.cycles = 1 / profile_number(cost, "per_clock", 64);
                step_cost.latency = profile_number(cost, "latency", 4);
            }
    }
    work->pipe_cycles += step_cost.cycles;
    /* The kernels that time a latency have one block, and the others have chains to spare. */
    work->chain_cycles += engine_job.blocks == 1 ? step_cost.latency : 0;
}
