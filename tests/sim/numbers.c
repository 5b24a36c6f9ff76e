#include "tests/sim/numbers.h"

#include <math.h>
#include <string.h>

const struct element_type *element_type_named(const char *name, size_t length)
{
    static const struct element_type types[] = {
        {" f64 ", 64, 11, 52, .shift = 0},
        {" f32 ", 32, 8, 23, .shift = 0},
        {" tf32 xf32 ", 32, 8, 10, .shift = 13},
        {" f16 ", 16, 5, 10, .shift = 0},
        {" bf16 ", 16, 8, 7, .shift = 0},
        {" e4m3 fp8 ", 8, 4, 3, .shift = 0},
        {" e5m2 bf8 ", 8, 5, 2, .shift = 0},
        {" e3m2 ", 8, 3, 2, .shift = 0},
        {" e2m3 ", 8, 2, 3, .shift = 0},
        {" e2m1 ", 8, 2, 1, .shift = 2},
        {" fp6 ", 6, 2, 3, .shift = 0},
        {" bf6 ", 6, 3, 2, .shift = 0},
        {" fp4 ", 4, 2, 1, .shift = 0},
        {" s32 i32 ", .bits = 32},
        {" s8 i8 iu8 ", .bits = 8},
        {" s4 i4 iu4 ", .bits = 4},
    };
    for (size_t i = 0; length && i < sizeof types / sizeof *types; i++)
        for (const char *at = types[i].names; (at = strchr(at, ' ')); at++)
            if (strncmp(at + 1, name, length) == 0 && at[length + 1] == ' ')
                return &types[i];
    return NULL;
}

static double from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t code_at(unsigned bits, const unsigned char *bytes, size_t index)
{
    uint16_t half;
    uint32_t single;
    uint64_t wide;
    switch (bits) {
    case 4:
        return bytes[index / 2] >> index % 2 * 4 & 15;
    case 6: {
        const unsigned char *at = bytes + 6 * index / 8;
        const unsigned shift = 6 * index % 8;
        return (unsigned)(at[0] | (shift > 2 ? at[1] << 8 : 0)) >> shift & 63;
    }
    case 8:
        return bytes[index];
    case 16:
        memcpy(&half, bytes + 2 * index, 2);
        return half;
    case 32:
        memcpy(&single, bytes + 4 * index, 4);
        return single;
    default:
        memcpy(&wide, bytes + 8 * index, 8);
        return wide;
    }
}

double element_read(const struct element_type *type, const void *array, size_t index)
{
    const uint64_t code = code_at(type->bits, array, index) >> type->shift;
    if (!type->exponent_bits)
        return (double)((int64_t)(code << (64 - type->bits)) >> (64 - type->bits));
    const unsigned width = type->exponent_bits + type->fraction_bits;
    const uint64_t magnitude = code & ((1ULL << width) - 1), sign = code >> width & 1;
    if (type->fnuz && sign && !magnitude)
        return NAN;
    if (type->flush && !(magnitude >> type->fraction_bits))
        return 0;
    /* Moved into a double's fields, a number is short by the difference of the biases. */
    const uint64_t bias = (1ULL << (type->exponent_bits - 1)) - 1 + type->fnuz;
    return from_bits(sign << 63 | magnitude << (52 - type->fraction_bits)) *
           from_bits((2ULL * 1023 - bias) << 52);
}

void element_write(const struct element_type *type, void *array, size_t index, double value)
{
    uint64_t code = 0;
    if (!type->exponent_bits) {
        code = (uint64_t)(int64_t)value;
    } else if (type->bits == 64) {
        memcpy(&code, &value, sizeof code);
    } else if (type->bits == 32) {
        uint32_t single;
        memcpy(&single, &(float){(float)value}, sizeof single);
        code = single;
    } else {
        const unsigned cut = 52 - type->fraction_bits;
        const double scaled =
            fabs(value) * from_bits(((1ULL << (type->exponent_bits - 1)) - 1) << 52);
        memcpy(&code, &scaled, sizeof code);
        code = (code + (1ULL << (cut - 1)) - 1 + (code >> cut & 1)) >> cut |
               (signbit(value) ? 0x8000 : 0);
    }
    unsigned char *at = (unsigned char *)array + index * (type->bits / 8);
    if (type->bits == 64)
        memcpy(at, &code, 8);
    else if (type->bits == 32)
        memcpy(at, &code, 4);
    else
        memcpy(at, &code, 2);
}
