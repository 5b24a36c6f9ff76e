#include "host/compare/roster.h"

#include "host/backend/restrictions.h"
#include "host/base/text.h"
#include "host/compare/environment.h"

#include <stdlib.h>

#define SOFTWARE "driver,toolchain.runtime,toolchain.compiler"
#define SETTINGS "board.vbios,board.ecc,board.power_limit,board.memory_partition"

/* The members wait as text. Small values that outlive each result would fragment the heap, and
 * every result would then parse more slowly than the one before. */
struct roster {
    json_t *groups, *places; /* a place is a group's number and its count of devices */
    FILE *members;
    char *text;
    size_t size;
};

struct roster *roster_new(void)
{
    struct roster *roster = calloc(1, sizeof *roster);
    if (!roster || !(roster->members = open_memstream(&roster->text, &roster->size))) {
        free(roster);
        return NULL;
    }
    roster->groups = json_array();
    roster->places = json_object();
    fputc('[', roster->members);
    return roster;
}

static struct roster_place next_place(struct roster *roster, const json_t *result,
                                      const json_t *device)
{
    json_t *group =
        json_pack("{ss ss ss ss ss ss}", "name", js_get_text(device, "name"), "kind",
                  js_get_text(device, "kind"), "arch", js_get_text(device, "arch"), "backend",
                  js_get_text(device, "backend"), "partition", restrictions_partition(device),
                  "effort", js_get_text(json_object_get(result, "selection"), "effort"));
    char *name = json_dumps(group, JSON_COMPACT);
    if (!json_object_get(roster->places, name)) {
        json_object_set_new(roster->places, name,
                            json_pack("[Ii]", (json_int_t)json_array_size(roster->groups), 0));
        json_array_append(roster->groups, group);
    }
    const json_t *kept = json_object_get(roster->places, name);
    const struct roster_place place = {(size_t)json_integer_value(json_array_get(kept, 0)),
                                       (size_t)json_integer_value(json_array_get(kept, 1))};
    json_integer_set(json_array_get(kept, 1), (json_int_t)place.device + 1);
    free(name);
    json_decref(group);
    return place;
}

struct roster_place roster_add(struct roster *roster, const char *file, const json_t *result,
                               const json_t *device)
{
    if (json_array_size(roster->groups))
        fputc(',', roster->members);
    const struct roster_place place = next_place(roster, result, device);
    json_t *environment = environment_of_device(device), *setup = json_object(), *value;
    const char *key;
    json_object_foreach (environment, key, value)
        if (text_matches(SOFTWARE "," SETTINGS, key))
            json_object_set(setup, key, value);
    json_t *member = json_pack("[I {so ss ss} o]", (json_int_t)place.group, "file", js_text(file),
                               "host", js_get_text(json_object_get(result, "host"), "name"), "id",
                               js_get_text(device, "id"), setup);
    json_dumpf(member, roster->members, JSON_COMPACT);
    json_decref(member);
    json_decref(environment);
    return place;
}

static void seat_member(const json_t *groups, const json_t *member)
{
    json_t *group = json_array_get(groups, (size_t)json_integer_value(json_array_get(member, 0)));
    json_t *devices = js_array_at(group, "devices"), *mixed = js_object_at(group, "mixed"), *value;
    const char *key;
    json_object_foreach (json_array_get(member, 2), key, value)
        json_array_append_new(js_array_at(js_object_at(mixed, key), json_string_value(value)),
                              js_number((double)json_array_size(devices)));
    json_array_append(devices, json_array_get(member, 1));
}

static void drop_what_all_share(json_t *mixed)
{
    json_t *values;
    const char *key;
    void *next;
    json_object_foreach_safe(mixed, next, key, values)
    {
        if (json_object_size(values) < 2)
            json_object_del(mixed, key);
    }
}

json_t *roster_finish(struct roster *roster)
{
    fputc(']', roster->members);
    json_t *members =
        fclose(roster->members) ? NULL : json_loadb(roster->text, roster->size, 0, NULL);
    json_t *groups = members ? json_incref(roster->groups) : NULL;
    for (size_t i = 0; i < json_array_size(members); i++)
        seat_member(groups, json_array_get(members, i));
    for (size_t i = 0; i < json_array_size(groups); i++)
        drop_what_all_share(json_object_get(json_array_get(groups, i), "mixed"));
    json_decref(members);
    json_decref(roster->groups);
    json_decref(roster->places);
    free(roster->text);
    free(roster);
    return groups;
}

bool roster_mixes_software(const json_t *group)
{
    const json_t *values;
    const char *key;
    json_object_foreach (json_object_get(group, "mixed"), key, values)
        if (text_matches(SOFTWARE, key))
            return true;
    return false;
}
