/* The matrix builtins of AMD and Intel. */
#include "tests/sim/device/matrix_calls.h"
#include "tests/sim/matrix.h"

#include <stdio.h>
#include <string.h>

/* "f16_f16_matrix_mad_k16". It is defined only in the device's narrowest sub-groups. */
static struct matrix_instruction decode_intel(const char *name)
{
    char spelled[64];
    const unsigned n = engine_job.warp;
    snprintf(spelled, sizeof spelled, "dpas.m8n%u%s.%s.%.*s", n, strrchr(name, 'k'),
             name[0] == 'i' ? "s32" : "f32", (int)strcspn(name, "_"), name);
    struct matrix_instruction decoded = matrix_decode(LAYOUT_DPAS, spelled, NULL);
    if (n != profile_item("warp_sizes", 0, 0))
        decoded.per_clock = 0;
    return decoded;
}

static struct matrix_instruction decode(const struct sim_matrix_call *call)
{
    static const char *const mixed_types[] = {"fp8", "bf8", "fp6", "bf6", "fp4"};
    const char *name = call->name;
    if (strstr(name, "_matrix_mad_"))
        return decode_intel(name);
    if (strstr(name, "f8f6f4"))
        return matrix_decode(LAYOUT_MFMA, name, mixed_types[call->modifiers[0]]);
    return matrix_decode(strstr(name, "mfma")                      ? LAYOUT_MFMA
                         : strstr(name, "gfx12") || name[0] == 's' ? LAYOUT_WMMA_12
                                                                   : LAYOUT_WMMA_11,
                         name, NULL);
}

void sim_matrix_builtin(const struct sim_matrix_call *call)
{
    static struct last_text last;
    static bool mixed;
    static uint32_t type;
    static struct matrix_instruction decoded;
    if (!engine_text_repeats(&last, call->name) || (mixed && call->modifiers[0] != type)) {
        mixed = strstr(call->name, "f8f6f4") != NULL;
        type = call->modifiers[0];
        decoded = decode(call);
    }
    struct matrix_request request = {
        &decoded, call->a, call->b, call->d, call->a_size, call->b_size, .d_size = call->d_size};
    uint32_t rest[6];
    memcpy(rest, call->modifiers, sizeof rest);
    if (decoded.sparse) {
        /* One index of 2 bits for each value that a lane holds of A. */
        const bool narrow = 8 * call->a_size / decoded.input.bits <= 8;
        request.kept = narrow ? (rest[0] & 0xffff) * 0x10001 : rest[0];
        rest[0] = 0;
    }
    if (mixed) {
        /* The operands have room for FP8, and a narrower type leaves the rest unread. */
        request.a_size = request.b_size = call->a_size * decoded.input.bits / 8;
        if (rest[3] || rest[5])
            request.scale = matrix_scale(rest[3], true) * matrix_scale(rest[5], true);
        rest[1] ^= type;
        rest[0] = rest[3] = rest[5] = 0;
    }
    if (memcmp(rest, (uint32_t[6]){0}, sizeof rest) != 0)
        engine_trap(TRAP_INSTRUCTION, "a modifier of a matrix builtin is not simulated");
    matrix_multiply(&request);
}
