/* The PTX of mma.sync and wgmma. */
#include "tests/sim/matrix.h"
#include "tests/sim/ptx.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_GROUPS = 10 };

/* A matrix statement: each comma-separated register or {list} as the operand numbers in it. */
static struct {
    struct matrix_instruction instruction;
    unsigned char numbers[MAX_GROUPS][MAX_OPERANDS];
    unsigned sizes[MAX_GROUPS];
    bool plain, scaled, ue8m0;
} parsed;

static void parse(const char *text)
{
    static struct last_text last;
    if (engine_text_repeats(&last, text))
        return;
    memset(&parsed, 0, sizeof parsed);
    parsed.instruction =
        matrix_decode(starts(text, "wgmma") ? LAYOUT_WGMMA : LAYOUT_SYNC, text, NULL);
    /* After wgmma's last register and any selector come scale-d, the signs and the transpositions.
     */
    const char *immediates = strchr(strrchr(text, '%'), ',');
    parsed.plain = parsed.instruction.layout == LAYOUT_SYNC ||
                   starts(immediates + (parsed.instruction.sparse ? 3 : 0),
                          parsed.instruction.input.exponent_bits ? ", 1, 1, 1" : ", 1;");
    parsed.scaled = strstr(text, "block_scale") != NULL;
    parsed.ue8m0 = strstr(text, ".ue8m0") != NULL;
    bool in_list = false;
    for (unsigned group = 0; *text && group < MAX_GROUPS; text++) {
        in_list = *text == '{' || (in_list && *text != '}');
        group += *text == ',' && !in_list;
        if (*text == '%')
            parsed.numbers[group][parsed.sizes[group]++] =
                (unsigned char)strtol(text + 1, NULL, 10);
    }
}

/* Copies of a fixed size need no call. */
static void copy_register(void *to, const void *from, size_t size)
{
    if (size == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, 4);
}

static size_t unpack(const union operand *operands, unsigned group, size_t size, char *bytes)
{
    for (size_t i = 0; i < parsed.sizes[group]; i++)
        copy_register(bytes + size * i, &operands[parsed.numbers[group][i]].bits, size);
    return size * parsed.sizes[group];
}

static void multiply(const char *text, const union operand *operands)
{
    char a[64], b[64], d[4 * MAX_OPERANDS];
    parse(text);
    const struct matrix_instruction *in = &parsed.instruction;
    const bool wgmma = in->layout == LAYOUT_WGMMA;
    const size_t size = in->accumulator.bits == 64 ? 8 : 4, count = parsed.sizes[0];
    const uint64_t extra = operands[parsed.numbers[wgmma ? 3 : 4][0]].bits;
    struct matrix_request request = {in, .d = d, .d_size = size * count,
                                     .kept = in->sparse ? (uint32_t)extra : 0};
    if (wgmma && parsed.sizes[1] == 1) {
        request.a_descriptor = operands[parsed.numbers[1][0]].bits;
    } else {
        request.a = a;
        request.a_size = unpack(operands, 1, size, a);
    }
    if (wgmma) {
        request.b_descriptor = operands[parsed.numbers[2][0]].bits;
    } else {
        request.b = b;
        request.b_size = unpack(operands, 2, size, b);
    }
    if (!parsed.plain)
        engine_trap(TRAP_INSTRUCTION, "negation and transposition are not simulated");
    /* Each scale is followed by its selectors, and comes after any metadata and its selector. */
    const unsigned scales = in->sparse ? 6 : 4;
    if (parsed.scaled)
        request.scale =
            matrix_scale((uint32_t)operands[parsed.numbers[scales][0]].bits, parsed.ue8m0) *
            matrix_scale((uint32_t)operands[parsed.numbers[scales + 2][0]].bits, parsed.ue8m0);
    for (size_t i = 0; i < count; i++)
        copy_register(d + size * i, operands[parsed.numbers[wgmma ? 0 : 3][i]].address, size);
    matrix_multiply(&request);
    for (size_t i = 0; i < count; i++)
        copy_register(operands[parsed.numbers[0][i]].address, d + size * i, size);
}

static void perform_wgmma_control(struct warp *warp, void **requests)
{
    const char *text = requests[0];
    if (starts(text, "wgmma.fence.sync.aligned;")) {
        warp->wgmma.fenced = true;
    } else if (starts(text, "wgmma.commit_group.sync.aligned;")) {
        warp->wgmma.committed[1] = warp->wgmma.committed[0];
        warp->wgmma.committed[0] = warp->wgmma.issued + parsed.instruction.latency;
        warp->wgmma.in_flight = true;
        warp->wgmma.uncommitted = false;
    } else if (starts(text, "wgmma.wait_group.sync.aligned 0;")) {
        warp->time = fmax(warp->time, warp->wgmma.committed[0]);
        warp->wgmma.in_flight = false;
    } else if (starts(text, "wgmma.wait_group.sync.aligned 1;")) {
        warp->time = fmax(warp->time, warp->wgmma.committed[1]);
    } else {
        engine_trap(TRAP_INSTRUCTION, text);
    }
}

bool matrix_statement(const char *text, const union operand *operands)
{
    if (starts(text, "mma.") || starts(text, "wgmma.mma_async."))
        multiply(text, operands);
    else if (starts(text, "wgmma."))
        engine_wait(RANK_COLLECTIVE, perform_wgmma_control, (void *)text);
    else
        return false;
    return true;
}
