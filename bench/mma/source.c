#include "bench/mma/source.h"

#include "bench/mma/choice.h"
#include "host/base/embedded.h"
#include "host/base/text.h"
#include "host/probe/harness/harness.h"

#define EMIT(...) text_append(program->defines, sizeof program->defines, __VA_ARGS__)
#define OR(text, otherwise) ((text) ? (text) : (otherwise))

/* " {%4,%5,%6}" */
static unsigned emit_registers(struct program *program, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        EMIT("%s%%%u", i ? "," : " {", first + i);
    EMIT("}");
    return first + count;
}

/* "r"(a[0]), "r"(a[1]) */
static void emit_operands(struct program *program, const char *constraint, const char *array,
                          unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        EMIT("%s\"%s\"(%s[%u])", i ? ", " : "", constraint, array, i);
}

static const char *d_constraint(const struct mma_row *row)
{
    return row->accumulator == &format_f64 ? "+d" : row->accumulator == &format_f32 ? "+f" : "+r";
}

static void generate_sync(const struct mma_row *row, const struct mma_form *form,
                          struct program *program)
{
    const bool sparse = row->flags & MMA_SPARSE, scaled = row->flags & MMA_SCALED;
    const unsigned d = mma_d_registers(row);
    const unsigned a = mma_operand_registers(row, form, true),
                   b = mma_operand_registers(row, form, false);
    const char *in = row->input->name, *out = row->accumulator->name;
    const char *constraint = row->input == &format_f64 ? "l" : "r";
    EMIT("PTX(\"mma%s.sync.aligned.m%un%uk%u.row.col%s.%s.%s.%s.%s%s",
         sparse ? ".sp::ordered_metadata" : "", row->m, row->n, row->k, OR(form->text, ""), out, in,
         in, out,
         !scaled               ? ""
         : row->flags & MMA_MX ? ".ue8m0"
                               : ".ue4m3");
    unsigned next = emit_registers(program, 0, d);
    EMIT(",");
    next = emit_registers(program, next, a);
    EMIT(",");
    next = emit_registers(program, next, b);
    EMIT(",");
    emit_registers(program, 0, d);
    if (sparse)
        EMIT(", %%%u, 0", next++);
    if (scaled)
        EMIT(", %%%u, {0, 0}, %%%u, {0, 0}", next, next);
    EMIT(";\" : ");
    emit_operands(program, d_constraint(row), "d", d);
    EMIT(" : ");
    emit_operands(program, constraint, "a", a);
    EMIT(", ");
    emit_operands(program, constraint, "b", b);
    EMIT("%s%s)\n", sparse ? ", \"r\"(kept)" : "", scaled ? ", \"r\"(scales)" : "");
}

static void generate_wgmma(const struct mma_row *row, const struct mma_form *form,
                           struct program *program)
{
    const bool sparse = row->flags & MMA_SPARSE, a_registers = row->flags & MMA_A_REGISTERS;
    const unsigned d = mma_d_registers(row),
                   a = a_registers ? mma_operand_registers(row, form, true) : 1;
    EMIT("PTX(\"wgmma.mma_async%s.sync.aligned.m%un%uk%u.%s.%s.%s", sparse ? ".sp" : "", row->m,
         row->n, row->k, row->accumulator->name, row->input->name, row->input->name);
    emit_registers(program, 0, d);
    EMIT(",");
    if (a_registers)
        emit_registers(program, d, a);
    else
        EMIT(" %%%u", d);
    EMIT(", %%%u", d + a);
    if (sparse)
        EMIT(", %%%u, 0", d + a + 1);
    /* Add to D. Floats are not negated, and 16-bit tiles are not transposed. */
    EMIT(", 1%s%s;\" : ", row->input->exponent_bits ? ", 1, 1" : "",
         row->input->bits != 16 ? ""
         : a_registers          ? ", 0"
                                : ", 0, 0");
    emit_operands(program, d_constraint(row), "d", d);
    EMIT(" : ");
    if (a_registers)
        emit_operands(program, "r", "a", a);
    else
        EMIT("\"l\"(a)");
    EMIT(", \"l\"(b)%s)\n", sparse ? ", \"r\"(kept)" : "");
    EMIT("#define D_CONSTRAINT \"%s\"\n", d_constraint(row));
}

/* Tables 42 to 44 of the PTX ISA. */
static unsigned instruction_descriptor(const struct mma_row *row)
{
    /* Each kind numbers its input types anew. Those that are missing here are 0. */
    static const struct {
        const struct number_format *format;
        unsigned code;
    } types[] = {{&format_bf16, 1},        {&format_tf32, 2},        {&format_s8, 1},
                 {&format_e5m2, 1},        {&format_e2m3_chunks, 3}, {&format_e3m2_chunks, 4},
                 {&format_e2m1_chunks, 5}, {&format_e2m1, 1}};
    unsigned descriptor = row->n / 8 << 17 | row->m / 16 << 24;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].format == row->input)
            descriptor |= types[i].code << 7 | types[i].code << 10;
    if (row->flags & MMA_SPARSE)
        descriptor |= 1 << 2;
    /* With scales, their type takes the place of D's. */
    if (row->flags & MMA_SCALED)
        return descriptor | (row->flags & MMA_MX ? 1U << 23 : 0);
    return descriptor | (row->accumulator == &format_s32 ? 2U : 1U) << 4;
}

/* Here `kept` and `scales` are addresses in tensor memory. */
static void generate_tcgen05(const struct mma_row *row, const struct mma_form *form,
                             struct program *program)
{
    const bool sparse = row->flags & MMA_SPARSE, scaled = row->flags & MMA_SCALED;
    EMIT("PTX(\"tcgen05.mma%s.\" CTA_GROUP \"%s [%%0], %%1, %%2, %s%%3, ", sparse ? ".sp" : "",
         form->text, sparse ? "[%4], " : "");
    if (scaled)
        EMIT("[%%%d], [%%%d], ", 4 + sparse, 5 + sparse);
    EMIT("1;\" : : \"r\"(d), \"l\"(a), \"l\"(b), \"r\"(%#xu)%s%s : \"memory\")\n",
         instruction_descriptor(row), sparse ? ", \"r\"(kept)" : "",
         scaled ? ", \"r\"(scales), \"r\"((scales) + B_SCALES)" : "");
    EMIT("%s%s", sparse ? "#define SPARSE\n" : "", row->flags & MMA_PAIR ? "#define PAIR\n" : "");
}

static void generate_amd(const struct mma_row *row, const struct mma_form *form,
                         struct program *program)
{
    /* MFMA's three zeros ask for no broadcast between blocks or lanes. */
    EMIT("do { const auto A = __builtin_bit_cast(operand<A_ROOM>::type, a);"
         " const auto B = __builtin_bit_cast(operand<B_ROOM>::type, b);"
         " accumulator &D = d; D = __builtin_amdgcn_%s(%s); } while (0)\n",
         form->text, OR(form->operands, row->family == &mma_mfma ? "A, B, D, 0, 0, 0" : "A, B, D"));
    EMIT("#define OPERAND_TYPE %s\n", form->type);
}

/* A has a component for each row, as wide as a thread's share of one. TF32's has half as many. */
static void generate_dpas(const struct mma_row *row, const struct mma_form *form,
                          struct program *program)
{
    const bool floats = row->input == &format_tf32;
    EMIT("d = %s(a, b, d)\n", form->text);
    EMIT("#define A_TYPE %s\n#define B_TYPE %s\n#define D_TYPE %s\n",
         floats        ? "float4"
         : row->n == 8 ? "int8"
                       : "short8",
         floats ? "float8" : "int8", row->accumulator == &format_s32 ? "int8" : "float8");
}

/* A block of dpas has a sub-group for each of an Xe-core's vector engines. */
/* clang-format off */
const struct mma_family
    mma_sync =    {"sync",    "cuda",   "mma_registers.cl",     32,  128, 4,  16, false, generate_sync,    NULL},
    mma_wgmma =   {"wgmma",   "cuda",   "mma_warpgroup.cl",     128, 128, 4,  8,  true,  generate_wgmma,   NULL},
    mma_tcgen05 = {"tcgen05", "cuda",   "mma_tensor_memory.cl", 128, 128, 4,  8,  true,  generate_tcgen05, NULL},
    mma_mfma =    {"mfma",    "hip",    "mma_registers.cl",     64,  256, 4,  16, false, generate_amd,     NULL},
    mma_wmma =    {"wmma",    "hip",    "mma_registers.cl",     32,  128, 4,  16, false, generate_amd,     NULL},
    mma_dpas_8 =  {"dpas",    "opencl", "mma_sub_group.cl",     8,   128, 16, 16, false, generate_dpas,    "mma_intel_counter.h"},
    mma_dpas_16 = {"dpas",    "opencl", "mma_sub_group.cl",     16,  128, 8,  16, false, generate_dpas,    "mma_intel_counter.h"};
/* clang-format on */

/* An extension's builtin builds for sub-groups of the wrong width too. */
static bool may_try(const struct mma_row *row, const struct target *target)
{
    const bool anywhere = !row->forms->extension && !(row->flags & MMA_OWN_ARCHS);
    return text_equal(row->family->backend, target->backend) &&
           (anywhere || mma_required(&row->probe, target));
}

bool mma_applies(struct harness *harness, const struct mma_row *row)
{
    const struct target *target = harness_target(harness);
    const char *extension = row->forms->extension;
    if (may_try(row, target))
        return true;
    if (!text_equal(row->family->backend, target->backend))
        harness_stop(harness, VERDICT_UNSUPPORTED, "needs the %s backend", row->family->backend);
    else if (!extension)
        harness_stop(harness, VERDICT_UNSUPPORTED, "not known to be defined on %s", target->arch);
    else if (!target_has_extension(target, extension))
        harness_stop(harness, VERDICT_UNSUPPORTED, "needs %s", extension);
    else
        harness_stop(harness, VERDICT_UNSUPPORTED,
                     "needs an architecture whose narrowest sub-group has %u threads, and %s",
                     row->n, target->arch[0] ? "this one's has not" : "the driver names none");
    return false;
}

static void define_sizes(const struct mma_row *row, const struct mma_form *form,
                         struct program *program)
{
    const struct mma_family *family = row->family;
    const struct mma_layout layout = mma_layout_of(row);
    const unsigned a = mma_operand_registers(row, form, true);
    const unsigned b = mma_operand_registers(row, form, false);
    program_define(program, "SETS", MMA_SETS);
    program_define(program, "B_SETS", (unsigned)layout.b_sets);
    program_define(program, "STEPS", family->steps);
    program_define(program, "D_REGISTERS", mma_d_registers(row));
    if (!family->has_tiles || row->flags & MMA_A_REGISTERS)
        program_define(program, "A_REGISTERS", a);
    if (family->has_tiles) {
        program_define(program, "A_TILE_WORDS", (unsigned)layout.a_words);
        program_define(program, "B_TILE_WORDS", (unsigned)(layout.words - layout.a_words));
    } else {
        program_define(program, "B_REGISTERS", b);
        program_define(program, "OPERAND_LANES", mma_operand_lanes(row, form));
        program_define(program, "A_ROOM", form->room ? form->room : a);
        program_define(program, "B_ROOM", form->room ? form->room : b);
    }
}

bool mma_program(const struct probe *probe, const struct target *target, size_t index,
                 struct program *program)
{
    static const char *const kernels[2][MMA_PROGRAMS] = {
        {"mma_chains_1", "mma_chains_1", "mma_chains_2", "mma_chains_4"},
        {"mma_serial", "mma_queued"},
    };
    const struct mma_row *row = (const struct mma_row *)probe;
    const struct mma_family *family = row->family;
    if (!may_try(row, target) || index / MMA_PROGRAMS > (family->counter ? 1 : 0) ||
        !(program->kernel = kernels[family->has_tiles][index % MMA_PROGRAMS]))
        return false;
    const struct mma_form *form = mma_form_for(row, target);
    program->header = "matrix.h";
    program->file = family->file;
    EMIT("#define ACCUMULATOR_%s\n%s", row->accumulator->name,
         mma_has_once(row) ? "#define WITH_ONCE\n" : "");
    if (row->flags & MMA_SCALED)
        EMIT("#define SCALES_%s\n", row->flags & MMA_MX ? "ue8m0" : "ue4m3");
    define_sizes(row, form, program);
    EMIT("#define MMA(d, a, b, kept, scales) ");
    family->generate(row, form, program);
    if (family->counter && index < MMA_PROGRAMS)
        EMIT("%s", embedded_text(family->counter));
    return true;
}
