/* The simulated chip. Each thread is a fiber. A warp's threads run one after another until each
 * reaches an operation that involves others or the clock. The warp with the earliest virtual time
 * then performs its operation for all of those threads at once. */
#pragma once

#include "tests/sim/arithmetic.h"
#include "tests/sim/device/engine_calls.h"
#include "tests/sim/profile.h"

enum { MAX_UNITS = 132, MAX_WARP = 128, RECENT_RESULTS = 4, MAX_MBARRIERS = 8 };

/* When threads of a warp wait at different operations, the first in this list goes first. That is
 * how they reconverge. */
enum rank { RANK_ATOMIC, RANK_READ, RANK_COLLECTIVE, RANK_BARRIER, RANK_DONE };

enum pipe { PIPE_VECTOR, PIPE_MATRIX, PIPE_SHARED, PIPE_MOVEMENT, PIPE_COUNT };

struct unit {
    unsigned id, index, group, blocks, warps_started;
    double slowness; /* of its pipes; 1 in a healthy unit */
    double busy_until[PIPE_COUNT];
};

struct warp;
typedef void operation(struct warp *warp,
                       void **requests); /* NULL for a thread that is not in it */

struct lane {
    void *stack_pointer;
    char *stack;
    struct warp *warp;
    unsigned thread;
    struct arithmetic arithmetic;
    double stall; /* cycles that it waited for memory since its last operation */
    enum rank rank;
    operation *perform;
    void *request;
    bool unfenced; /* it wrote shared memory that the async proxy may not see yet */
};

struct warp {
    struct block *block;
    struct lane *lanes;
    unsigned count, index, slot;
    double time; /* in cycles since the launch began */
    unsigned matrix_count;
    struct recent_result {
        uint64_t signature;
        double ready;
    } results[RECENT_RESULTS];
    struct {
        bool fenced, uncommitted, in_flight;
        double issued, committed[2]; /* when they end; the latest group first */
    } wgmma;
    struct {
        unsigned arrivals, waits;
        double arrived[2]; /* in even and odd rounds */
    } cluster;
    struct async_copies *copies; /* that it has not waited for */
    double stores_end;           /* to tensor memory, if it has not waited for them */
    double fetched;              /* bytes of instructions */
    bool ended;
};

struct mbarrier {
    const char *place;
    unsigned count, pending, phase;
    long bytes;           /* that this phase still expects */
    double ending, ended; /* the times of this phase and of the last */
    bool seen;            /* a wait has found the last phase ended */
};

struct block {
    struct unit *unit;
    unsigned index, warp_count, running, at_barrier;
    char *shared;
    struct warp *warps;
    struct tensor_memory *tensor_memory;
    struct block *peer; /* a ring of its cluster's blocks that still run */
    struct mbarrier mbarriers[MAX_MBARRIERS];
    unsigned columns;         /* that it holds of tensor_columns.c */
    bool has_copied, has_map; /* it has made a bulk copy, and acquired a tensor map */
};

struct job {
    const struct sim_kernel *kernel;
    unsigned blocks, threads, shared_bytes, per_unit; /* the first two over all axes */
    unsigned grid[3], block[3];
    unsigned warp, cluster;
    double clock;           /* Hz, throughout this launch */
    unsigned most_resident; /* on the whole chip */
    uint64_t arguments[SIM_MAX_PARAMETERS];
    int shared_parameter; /* OpenCL: the one that gets the shared memory's address, or -1 */
    bool timed_memory;    /* its accesses go through hierarchy.h */
    bool lazy;            /* a fault: arithmetic stops early, and loops run on */
    bool moves_data;      /* it may use what movement.h has */
    bool corrupts, loses; /* faults of those instructions */
};

enum trap { TRAP_NONE, TRAP_ADDRESS, TRAP_INSTRUCTION };

extern struct lane *engine_lane; /* the one that is running */
extern struct job engine_job;

/* Runs a grid to its end, or to its first trap. */
enum trap engine_run(const struct job *job, double *cycles);

/* On a thread: returns once the warp has performed the operation. */
void engine_wait(enum rank rank, operation *perform, void *request);

/* Ends the launch. On a thread it does not return. */
void engine_trap(enum trap trap, const char *why);

/* Books `cycles` of a whole unit's pipe. One warp reaches only its partition's share of it, and
 * starts no sooner than `from`. Returns when the work ends. */
double engine_occupy(struct warp *warp, enum pipe pipe, double from, double cycles);

/* The block of this rank in the same cluster. NULL once it has ended. */
struct block *engine_cluster_block(struct block *block, unsigned rank);

/* A kernel's texts keep their addresses throughout a launch, so each is decoded only if it is
 * not the last one. This says whether it is, and makes it the last. */
struct last_text {
    const char *text;
    unsigned launch;
};
bool engine_text_repeats(struct last_text *last, const char *text);

/* What the warp's cycle counter shows now. */
uint64_t engine_cycles(const struct warp *warp);
