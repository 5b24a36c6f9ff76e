/* An inline PTX statement's operands. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MAX_OPERANDS = 160 };

union operand {
    uint64_t bits;
    void *address; /* of an output */
};

/* AddressSanitizer's strncmp would take a tenth of the simulator's time. */
static inline bool starts(const char *text, const char *prefix)
{
    while (*prefix && *text++ == *prefix)
        prefix++;
    return !*prefix;
}

static inline bool is(const char *text, const char *whole)
{
    while (*whole && *text == *whole)
        text++, whole++;
    return *text == *whole;
}

/* Each performs the statement if it is of its kind, and otherwise returns false. */
bool arithmetic_statement(const char *text, const union operand *operands);
bool matrix_statement(const char *text, const union operand *operands);
