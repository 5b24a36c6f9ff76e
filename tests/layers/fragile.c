/* An OpenCL layer whose compiler fails on any source that contains $FRAGILE_TEXT. It refuses it,
 * ends the process with $FRAGILE_ABORTS, or never returns with $FRAGILE_HANGS. OPENCL_LAYERS names
 * it. */
#include "layer.h"

#include <stdlib.h>
#include <unistd.h>

static cl_program create(cl_context context, cl_uint count, const char **sources,
                         const size_t *lengths, cl_int *status)
{
    const char *text = getenv("FRAGILE_TEXT"), *refused = "#error planted";
    if (!text || !strstr(sources[0], text))
        return next->clCreateProgramWithSource(context, count, sources, lengths, status);
    if (getenv("FRAGILE_ABORTS"))
        abort();
    while (getenv("FRAGILE_HANGS"))
        pause();
    return next->clCreateProgramWithSource(context, 1, &refused, NULL, status);
}

static void intercept(struct _cl_icd_dispatch *own)
{
    own->clCreateProgramWithSource = create;
}
