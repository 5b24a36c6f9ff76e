/* Mismatches that the user has accepted (docs/testing-a-driver.md). */
#pragma once

#include "host/base/json.h"

/* With no path there are none. The caller frees them whatever this returns. */
enum status expectations_load(const char *path, json_t **expectations, struct error *error);

/* Sets "accepted" on the mismatches that an entry covers, and takes it off all others. NULL leaves
 * the device as it is. */
void expectations_mark(const json_t *expectations, json_t *device);

/* The same for each device of a result. */
void expectations_apply(const json_t *expectations, json_t *result);
