/* The matrix instructions. Each row is a probe, and generates its kernel. */
#pragma once

#include "bench/shared/number_format.h"
#include "host/probe/harness/probe.h"

/* One way to spell an instruction, and the architectures that must run it. */
struct mma_form {
    const char *archs;      /* comma-separated globs */
    const char *text;       /* NVIDIA: qualifiers after the shape, if any. Others: the builtin. */
    const char *operands;   /* AMD: the builtin's arguments, if they are not the family's */
    const char *type;       /* AMD: of A and B, where VECTOR(t) fills their registers with t */
    unsigned operand_lanes; /* threads that hold distinct parts of A and B, if not all do */
    unsigned room;          /* registers of the builtin's A and B, if it may read fewer */
    const char *extension;  /* OpenCL's. Such a form is not tried on other architectures. */
};

enum {
    MMA_SPARSE = 1, /* 2:4, with k counting the zeros */
    MMA_A_REGISTERS = 2,
    MMA_MX = 4,           /* a UE8M0 scale for each block of 32 values */
    MMA_NVFP4 = 8,        /* a UE4M3 scale for each block of 16 */
    MMA_PAIR = 16,        /* two blocks hold half of A, B and D each */
    MMA_FULL_ONLY = 32,   /* not in the default run */
    MMA_NO_UNSCALED = 64, /* the shape exists only with scales, so its key leaves out MX's */
    MMA_OWN_ARCHS = 128,  /* it builds for other chips too, where its result is undefined */
    MMA_SCALED = MMA_MX | MMA_NVFP4,
    /* What makes it another instruction than the plain one of its type. */
    MMA_VARIANT = MMA_SPARSE | MMA_SCALED | MMA_PAIR,
};

struct mma_row;

struct mma_family {
    const char *name, *backend, *file;
    unsigned lanes;   /* threads that hold one D */
    unsigned threads; /* of a block */
    unsigned warps;   /* the same */
    unsigned steps;   /* instructions in an iteration */
    bool has_tiles;   /* operands come from shared memory */
    /* Appends the definition of MMA. */
    void (*generate)(const struct mma_row *row, const struct mma_form *form,
                     struct program *program);
    const char *counter; /* in kernels/: a cycle counter that not every compiler has */
};

struct mma_row {
    struct probe probe; /* first, so that a probe leads back to its row */
    char name[KEY_SIZE];
    const struct mma_family *family;
    unsigned m, n, k, flags;
    const struct number_format *input, *accumulator;
    struct mma_form forms[2]; /* oldest first; an unknown architecture gets the last */
};

/* NULL past the end. A later shape of a family and type is faster than an earlier one. */
const struct mma_row *mma_row_at(size_t index);

const struct mma_form *mma_form_for(const struct mma_row *row, const struct target *target);
bool mma_required(const struct probe *probe, const struct target *target);

/* Appends a word for each of the flags that shows in a key, with `gap` before it. */
void mma_append_flags(char *text, size_t size, unsigned flags, char gap);
