/* Interprets the inline PTX that kernels hold. Anything else is an illegal instruction. */
#include "tests/sim/ptx.h"

#include "tests/sim/engine.h"
#include "tests/sim/memory.h"
#include "tests/sim/movement.h"
#include "tests/sim/tensor_memory.h"

#include <stdarg.h>
#include <string.h>

static void load(void *value, const void *address, size_t size)
{
    memory_move(address, size, false);
    memcpy(value, address, size);
}

static bool load_statement(const char *text, const union operand *operands)
{
    if (starts(text, "ld.global.nc.u32 %0, [%1];"))
        load(operands[0].address, operands[1].address, 4);
    else if (starts(text, "ld.global.nc.u64 %0, [%1];") || starts(text, "ld.global.u64 %0, [%1];"))
        load(operands[0].address, operands[1].address, 8);
    else
        return false;
    return true;
}

void sim_ptx(const char *text, unsigned outputs, unsigned inputs, ...)
{
    union operand operands[MAX_OPERANDS];
    uint64_t unwanted;
    operands[0].address = &unwanted;
    operands[1].bits = operands[2].bits = operands[3].bits = 0;
    va_list list;
    va_start(list, inputs);
    for (unsigned i = 0; i < outputs + inputs; i++)
        operands[i].bits = va_arg(list, uint64_t);
    va_end(list);

    if (!text[0] || load_statement(text, operands) || matrix_statement(text, operands) ||
        arithmetic_statement(text, operands))
        return;
    if (engine_job.moves_data &&
        (shared_statement(text, operands) || async_copy_statement(text, operands) ||
         mbarrier_statement(text, operands) || tensor_columns_statement(text, operands) ||
         code_statement(text, operands, __builtin_return_address(0))))
        return;
    if (starts(text, "fence.proxy.async"))
        engine_lane->unfenced = false;
    else if (starts(text, "mov.u32 %0, %%smid;"))
        *(uint32_t *)operands[0].address = engine_lane->warp->block->unit->id;
    else if (starts(text, "mov.u32 %0, %%cluster_ctarank;"))
        *(uint32_t *)operands[0].address = engine_lane->warp->block->index % engine_job.cluster;
    else if (starts(text, "mov.u32 %0, %%cluster_nctarank;"))
        *(uint32_t *)operands[0].address = engine_job.cluster;
    else if (starts(text, "mov.u64 %0, %%clock64;"))
        *(uint64_t *)operands[0].address = sim_cycles();
    else if (!cluster_statement(text, operands) && !tensor_memory_statement(text, operands))
        engine_trap(TRAP_INSTRUCTION, text);
}
