/* The host's half of kernels/memory_stream.cl: how blocks share an array out, and what they must
 * find in it. */
#pragma once

#include "host/probe/sampling/sampler.h"

enum stream_operation { STREAM_READ, STREAM_WRITE, STREAM_COPY, STREAM_TRIAD };

enum stream_order {
    ORDER_TICKETS,     /* each tile goes to the block that asks next */
    ORDER_INTERLEAVED, /* blocks take tiles in turn */
    ORDER_RUNS,        /* each block has a run of its own */
    ORDER_SAME,        /* each block goes over all of it, from a place of its own */
};

struct stream_variant {
    unsigned width, depth, threads; /* words in a vector, and vectors for a thread in a tile */
    enum stream_order order;
    bool bypass, in_shared;
    /* An iteration takes a tile from each of several parts of an array. */
    bool halves;           /* from two */
    unsigned read_streams; /* if not 0, from so many when it only reads */
};

/* Device memory with a known pattern. Any operation but reading spoils it. */
struct stream_memory {
    struct device_memory *memory;
    size_t bytes;
    uint32_t salt;
};

struct stream_task {
    enum stream_operation operation;
    size_t bytes; /* of all its arrays, from the start of the memory */
    bool laps;    /* a launch may come round to the start again, and hit in a cache */
};

void stream_program(const struct target *target, struct stream_variant variant,
                    struct program *program);

/* Gets about `wanted` bytes, or fewer if the budget or the driver says so. */
bool stream_allocate(struct harness *harness, double wanted, struct stream_memory *memory);

/* Makes a workload whose work is bytes. It has fewer threads than the variant where a tile would
 * not fit, and is false if even that does not help. `memory` must outlive it. */
bool stream_workload(struct harness *harness, const struct kernel *kernel,
                     struct stream_variant variant, const struct stream_memory *memory,
                     struct stream_task task, struct workload *workload);

/* Gives the memory a new pattern. */
void stream_fill(struct harness *harness, const struct kernel *kernel,
                 struct stream_variant variant, struct stream_memory *memory);

/* Checks that the `bytes` at `offset` are those that a fill leaves at the start. */
void stream_confirm_copy(struct harness *harness, const struct kernel *kernel,
                         struct stream_variant variant, const struct stream_memory *memory,
                         size_t offset, size_t bytes);

/* Samples the tuner's best, reads back what it wrote, and sets "span" and "configuration" beside
 * the series. */
void stream_measure(struct harness *harness, struct tuner *tuner, json_t *raw);

void stream_to_finding(const json_t *raw, const json_t *priors, struct finding *finding);
