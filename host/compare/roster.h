/* Who is in a fleet: its devices, grouped by model, and where their software and settings differ.
 */
#pragma once

#include "host/base/json.h"

struct roster;

struct roster_place {
    size_t group, device;
};

/* NULL without memory. */
struct roster *roster_new(void);
struct roster_place roster_add(struct roster *roster, const char *file, const json_t *result,
                               const json_t *device);

/* Frees the roster, and gives the "groups" of a fleet's report. NULL if memory ran out. */
json_t *roster_finish(struct roster *roster);

bool roster_mixes_software(const json_t *group);
