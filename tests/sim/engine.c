/* The block scheduler and the warp scheduler. */
#include "tests/sim/engine.h"

#include "tests/sim/fiber.h"
#include "tests/sim/hierarchy.h"
#include "tests/sim/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_READY = 1 << 14 };

/* In cycles. They are small because the clock is slow: a launch is only thousands of cycles. */
static const double dispatch_interval = 0.01, barrier_stagger = 0.1;

struct lane *engine_lane;
struct job engine_job;

static struct {
    struct limits limits;
    double age; /* cycles of all earlier launches */
    struct unit units[MAX_UNITS];
    unsigned unit_count, next_block, resident, launches;
    double next_dispatch, end;
    struct block *newest, *ended;  /* the second is a list, by `peer` */
    struct warp *ready[MAX_READY]; /* a heap, by time */
    size_t ready_count;
    void *scheduler;
    enum trap trap;
} chip;

static void push_ready(struct warp *warp)
{
    size_t at = chip.ready_count++;
    if (at == MAX_READY)
        abort();
    for (; at && chip.ready[(at - 1) / 2]->time > warp->time; at = (at - 1) / 2)
        chip.ready[at] = chip.ready[(at - 1) / 2];
    chip.ready[at] = warp;
}

static struct warp *pop_ready(void)
{
    struct warp *first = chip.ready[0], *last = chip.ready[--chip.ready_count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < chip.ready_count; at = child) {
        if (child + 1 < chip.ready_count && chip.ready[child + 1]->time < chip.ready[child]->time)
            child++;
        if (last->time <= chip.ready[child]->time)
            break;
        chip.ready[at] = chip.ready[child];
    }
    chip.ready[at] = last;
    return first;
}

void engine_wait(enum rank rank, operation *perform, void *request)
{
    struct lane *lane = engine_lane;
    lane->rank = rank;
    lane->perform = perform;
    lane->request = request;
    fiber_switch(&lane->stack_pointer, chip.scheduler);
}

void engine_trap(enum trap trap, const char *why)
{
    if (!chip.trap) {
        chip.trap = trap;
        fputs("simulated GPU: ", stderr);
        fputs(why, stderr);
        fputc('\n', stderr);
    }
    if (engine_lane)
        engine_wait(RANK_DONE, NULL, NULL);
}

double engine_occupy(struct warp *warp, enum pipe pipe, double from, double cycles)
{
    double *busy_until = &warp->block->unit->busy_until[pipe];
    cycles *= warp->block->unit->slowness;
    *busy_until = fmax(*busy_until, warp->time) + cycles;
    return fmax(*busy_until, from + cycles * chip.limits.partitions);
}

uint64_t engine_cycles(const struct warp *warp)
{
    /* Units' counters are unrelated, and start just before their low 32 and 20 bits wrap. */
    return (uint64_t)(chip.age + warp->time) + 0xffffffffU -
           9973ULL * (warp->block->unit->id % 8 + 1);
}

bool engine_text_repeats(struct last_text *last, const char *text)
{
    const bool repeats = last->text == text && last->launch == chip.launches;
    *last = (struct last_text){text, chip.launches};
    return repeats;
}

struct block *engine_cluster_block(struct block *block, unsigned rank)
{
    struct block *at = block;
    while (at->index % engine_job.cluster != rank)
        if ((at = at->peer) == block)
            return NULL;
    return at;
}

static void thread_main(void)
{
    uint64_t arguments[SIM_MAX_PARAMETERS];
    memcpy(arguments, engine_job.arguments, sizeof arguments);
    if (engine_job.shared_parameter >= 0)
        arguments[engine_job.shared_parameter] = (uintptr_t)engine_lane->warp->block->shared;
    engine_job.kernel->enter(arguments);
    engine_wait(RANK_DONE, NULL, NULL);
}

/* A launch's blocks are all of one size, so a new one takes the memory of one that has ended. */
static struct block *take_block(unsigned warps)
{
    struct block *block = chip.ended;
    if (block) {
        chip.ended = block->peer;
        shared_spoil(block->shared, engine_job.shared_bytes);
        return block;
    }
    block = malloc(sizeof *block + warps * sizeof(struct warp) +
                   engine_job.threads * sizeof(struct lane));
    if (!block)
        abort();
    block->shared = shared_create(engine_job.shared_bytes);
    return block;
}

static void free_ended_blocks(void)
{
    for (struct block *block; (block = chip.ended); free(block)) {
        chip.ended = block->peer;
        shared_destroy(block->shared, engine_job.shared_bytes);
    }
}

static void start_block(struct unit *unit, double time)
{
    const unsigned width = chip.limits.warp, threads = engine_job.threads;
    const unsigned warps = (threads + width - 1) / width;
    struct block *block = take_block(warps);
    *block = (struct block){unit,          chip.next_block++,          warps,        warps, 0,
                            block->shared, (struct warp *)(block + 1), .peer = block};
    if (block->index % engine_job.cluster) {
        block->peer = chip.newest->peer;
        chip.newest->peer = block;
    }
    chip.newest = block;
    struct lane *lanes = (struct lane *)(block->warps + warps);
    for (unsigned thread = 0; thread < threads; thread++) {
        char *stack = fiber_take_stack();
        lanes[thread] = (struct lane){fiber_prepare(stack, thread_main), stack,
                                      &block->warps[thread / width], thread, .rank = RANK_ATOMIC};
    }
    for (unsigned w = 0; w < warps; w++) {
        unsigned left = threads - w * width;
        block->warps[w] =
            (struct warp){block, lanes + (size_t)w * width, left < width ? left : width,
                          w,     unit->warps_started++,     .time = time};
        push_ready(&block->warps[w]);
    }
    unit->blocks++;
    chip.resident++;
}

static unsigned room_in(unsigned group)
{
    unsigned room = 0;
    for (const struct unit *unit = chip.units; unit < chip.units + chip.unit_count; unit++)
        room += unit->group == group ? engine_job.per_unit - unit->blocks : 0;
    return room;
}

/* Each block goes to the emptiest unit that has room. A cluster goes to one group, whole. */
static void dispatch(double now)
{
    unsigned group = 0;
    while (chip.next_block < engine_job.blocks && chip.resident < engine_job.most_resident &&
           !chip.trap) {
        const bool first = chip.next_block % engine_job.cluster == 0;
        struct unit *emptiest = NULL;
        for (struct unit *unit = chip.units; unit < chip.units + chip.unit_count; unit++)
            if (unit->blocks < (emptiest ? emptiest->blocks : engine_job.per_unit) &&
                (first ? engine_job.cluster == 1 || room_in(unit->group) >= engine_job.cluster
                       : unit->group == group))
                emptiest = unit;
        if (!emptiest)
            return;
        group = emptiest->group;
        chip.next_dispatch = fmax(chip.next_dispatch, now) + dispatch_interval;
        start_block(emptiest, chip.next_dispatch);
    }
}

static void end_block(struct block *block)
{
    double time = 0;
    for (unsigned w = 0; w < block->warp_count; w++)
        time = fmax(time, block->warps[w].time);
    for (unsigned thread = 0; thread < engine_job.threads; thread++)
        fiber_return_stack(block->warps[0].lanes[thread].stack);
    if (block->tensor_memory || block->columns)
        engine_trap(TRAP_INSTRUCTION, "a block ended without freeing its tensor memory");
    struct block *before = block;
    while (before->peer != block)
        before = before->peer;
    before->peer = block->peer;
    block->unit->blocks--;
    chip.resident--;
    block->peer = chip.ended;
    chip.ended = block;
    chip.end = fmax(chip.end, time);
    dispatch(time);
}

static enum rank first_rank(const struct warp *warp)
{
    enum rank rank = RANK_DONE;
    for (unsigned i = 0; i < warp->count; i++)
        if (warp->lanes[i].rank < rank)
            rank = warp->lanes[i].rank;
    return rank;
}

/* Warps leave a barrier one after another. Those that have ended no longer count. */
static void release_barrier(struct block *block, double time)
{
    block->at_barrier = 0;
    for (unsigned w = 0; w < block->warp_count; w++) {
        struct warp *warp = &block->warps[w];
        if (first_rank(warp) != RANK_BARRIER)
            continue;
        for (unsigned i = 0; i < warp->count; i++)
            if (warp->lanes[i].rank == RANK_BARRIER)
                warp->lanes[i].rank = RANK_ATOMIC;
        warp->time = time + w * barrier_stagger;
        push_ready(warp);
    }
}

static void park(struct warp *warp, bool ended)
{
    struct block *block = warp->block;
    if (ended && (warp->wgmma.in_flight || warp->wgmma.uncommitted))
        engine_trap(TRAP_INSTRUCTION, "a warp ended without waiting for its wgmma");
    if (ended && warp->copies)
        engine_trap(TRAP_INSTRUCTION, "a warp ended without waiting for its copies");
    warp->ended = ended;
    block->running -= ended;
    block->at_barrier += !ended;
    if (!block->running)
        end_block(block);
    else if (block->at_barrier == block->running)
        release_barrier(block, warp->time);
}

/* Performs the warp's next operation, and runs the threads in it up to their next one. */
static void step(struct warp *warp, enum rank rank)
{
    void *requests[MAX_WARP];
    bool in_it[MAX_WARP];
    operation *perform = NULL;
    const unsigned count = warp->count;
    struct arithmetic most = {0};
    double stall = 0;
    for (unsigned i = count; i--;)
        if (warp->lanes[i].rank == rank)
            perform = warp->lanes[i].perform;
    for (unsigned i = 0; i < count; i++) {
        in_it[i] = warp->lanes[i].rank == rank && warp->lanes[i].perform == perform;
        requests[i] = in_it[i] ? warp->lanes[i].request : NULL;
    }
    if (perform)
        perform(warp, requests);
    for (unsigned i = 0; i < count && !chip.trap; i++) {
        if (!in_it[i])
            continue;
        engine_lane = &warp->lanes[i];
        engine_lane->arithmetic = (struct arithmetic){0};
        engine_lane->stall = 0;
        fiber_switch(&chip.scheduler, engine_lane->stack_pointer);
        stall = fmax(stall, engine_lane->stall);
        most.pipe_cycles = fmax(most.pipe_cycles, engine_lane->arithmetic.pipe_cycles);
        most.chain_cycles = fmax(most.chain_cycles, engine_lane->arithmetic.chain_cycles);
        engine_lane = NULL;
    }
    warp->time += stall;
    if (most.pipe_cycles > 0)
        warp->time =
            fmax(warp->time + most.chain_cycles,
                 engine_occupy(warp, PIPE_VECTOR, warp->time, most.pipe_cycles * chip.limits.warp));
}

static void reset(void)
{
    const json_t *ids = json_object_get(profile_device(), "unit_ids");
    chip.limits = profile_limits(false);
    chip.limits.warp = engine_job.warp;
    arithmetic_reset();
    if (engine_job.timed_memory)
        hierarchy_reset();
    chip.unit_count = (unsigned)json_array_size(ids);
    if (!chip.unit_count || chip.unit_count > MAX_UNITS || chip.limits.warp > MAX_WARP)
        abort();
    for (unsigned i = 0; i < chip.unit_count; i++)
        chip.units[i] = (struct unit){.id = (unsigned)json_integer_value(json_array_get(ids, i)),
                                      .index = i,
                                      .group = profile_group_of(false, i),
                                      .slowness = profile_item("unit_slowness", i, 1)};
    chip.launches++;
    chip.next_block = 0;
    chip.next_dispatch = chip.end = 0;
}

enum trap engine_run(const struct job *job, double *cycles)
{
    const bool oldest_first = profile_number(profile_device(), "oldest_first", 0) > 0;
    engine_job = *job;
    reset();
    dispatch(0);
    /* After a trap the process cannot use the device again, so its blocks are left as they are. */
    while (chip.ready_count && !chip.trap) {
        struct warp *warp = pop_ready();
        enum rank rank = first_rank(warp);
        if (rank >= RANK_BARRIER) {
            park(warp, rank == RANK_DONE);
            continue;
        }
        /* An oldest-first scheduler lets a warp that is always ready keep the others waiting. */
        do
            step(warp, rank);
        while (oldest_first && !chip.trap && (rank = first_rank(warp)) == RANK_READ);
        push_ready(warp);
    }
    free_ended_blocks();
    chip.age += *cycles = chip.end;
    return chip.trap;
}
