#include "tests/sim/hierarchy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LEVELS = 4, MAX_HASHED_BITS = 8, MAX_BANKS = 128, MAX_PIECES = 4 * MAX_WARP };

struct way {
    uint64_t tag, sectors;
};

/* Set-associative, with the most recently used way first. */
struct cache {
    size_t line, sector, sets, ways, copies;
    double latency, per_clock, busy_until[MAX_UNITS];
    struct way *lines;
    /* Each address bit from `first_hashed_bit` up flips these bits of the set's index. */
    unsigned first_hashed_bit, flips[MAX_HASHED_BITS];
    double far_latency; /* if not 0, the cache is two halves, and this is the other one's */
};

static struct {
    size_t count;
    struct cache levels[MAX_LEVELS + 1], constant, tlb; /* memory follows the last level */
    double constant_miss, shared_latency, conflict_cost, slowdown;
    double global_atomics, shared_atomics, same_word, atomics_until;
    size_t banks, bank_width;
} model;

static struct cache cache_from(const json_t *given, double line, double sector, bool each_unit)
{
    struct cache cache = {(size_t)line,
                          (size_t)sector,
                          .ways = (size_t)profile_number(given, "ways", 16),
                          .copies = each_unit ? MAX_UNITS : 1,
                          .latency = profile_number(given, "latency", 0),
                          .per_clock = profile_number(given, "per_clock", 128)};
    const json_t *flips = json_object_get(given, "set_flips");
    cache.first_hashed_bit = (unsigned)profile_number(given, "first_hashed_bit", 0);
    for (size_t i = 0; i < MAX_HASHED_BITS; i++)
        cache.flips[i] = (unsigned)json_integer_value(json_array_get(flips, i));
    cache.far_latency = profile_number(given, "far_latency", 0);
    cache.sets = (size_t)profile_number(given, "size", 0) / cache.line / cache.ways;
    if (cache.far_latency > 0) {
        cache.copies = 2;
        cache.sets /= 2;
    }
    cache.lines = calloc(cache.copies * cache.sets * cache.ways + 1, sizeof *cache.lines);
    return cache;
}

static void load(void)
{
    const json_t *device = profile_device(), *caches = json_object_get(device, "caches");
    const json_t *constant = json_object_get(device, "constant_cache"),
                 *tlb = json_object_get(device, "tlb");
    const double line = profile_number(device, "line", 64),
                 sector = profile_number(device, "sector", line);
    const double constant_line = profile_number(constant, "line", 64),
                 page = profile_number(tlb, "page", 4096);
    for (; model.count < json_array_size(caches) && model.count < MAX_LEVELS; model.count++)
        model.levels[model.count] =
            cache_from(json_array_get(caches, model.count), line, sector, model.count == 0);
    model.levels[model.count] = cache_from(json_object_get(device, "memory"), line, sector, false);
    model.constant = cache_from(constant, constant_line, constant_line, true);
    model.constant_miss = profile_number(constant, "miss_latency", 0);
    model.tlb = cache_from(tlb, page, page, true);
    model.banks = (size_t)profile_number(device, "banks", 32);
    model.bank_width = (size_t)profile_number(device, "bank_width", 4);
    model.shared_latency = profile_number(device, "shared_latency", 6);
    model.conflict_cost = profile_number(device, "conflict_cost", 2);
    model.global_atomics = profile_number(device, "global_atomics_per_clock", 8);
    model.shared_atomics = profile_number(device, "shared_atomics_per_clock", 4);
    model.same_word = profile_number(device, "same_word_cycles", 1);
}

static void restart(struct cache *cache)
{
    memset(cache->busy_until, 0, sizeof cache->busy_until);
    if (cache->copies == MAX_UNITS)
        memset(cache->lines, 0, cache->copies * cache->sets * cache->ways * sizeof *cache->lines);
}

void hierarchy_reset(void)
{
    static unsigned short noise[3] = {10, 11, 12};
    if (!model.banks)
        load();
    for (size_t i = 0; i <= model.count; i++)
        restart(&model.levels[i]);
    restart(&model.constant);
    restart(&model.tlb);
    model.atomics_until = 0;
    /* As on a shared machine, most launches are hardly slowed and a few are slowed a lot. */
    model.slowdown =
        1 + profile_number(profile_device(), "latency_noise", 0) * pow(erand48(noise), 4);
}

static size_t set_of(const struct cache *cache, uintptr_t address)
{
    size_t set = address / cache->line % cache->sets;
    for (unsigned i = 0; i < MAX_HASHED_BITS; i++)
        set ^= address >> (cache->first_hashed_bit + i) & 1 ? cache->flips[i] : 0;
    return set;
}

/* Whether it was there. It is afterwards. */
static bool touch(struct cache *cache, unsigned unit, uintptr_t address)
{
    if (!cache->sets)
        return false;
    const uint64_t tag = address / cache->line,
                   sector = 1ULL << address % cache->line / cache->sector;
    struct way *set =
        cache->lines + (unit % cache->copies * cache->sets + set_of(cache, address)) * cache->ways;
    size_t way = 0;
    while (way + 1 < cache->ways && set[way].tag != tag)
        way++;
    const uint64_t present = set[way].tag == tag ? set[way].sectors : 0;
    struct way moving = {tag, present | sector};
    for (size_t i = 0; i <= way; i++) {
        const struct way older = set[i];
        set[i] = moving;
        moving = older;
    }
    return present & sector;
}

/* The latency of a hit, or 0. Of two halves, one is a line's home, and the reader's own half keeps
 * a copy. So only half of what falls out of that one is still in the other. */
static double hit_latency(struct cache *cache, unsigned unit, uintptr_t address)
{
    if (touch(cache, unit, address))
        return cache->latency;
    const uintptr_t line = address / cache->line;
    const unsigned home = (unsigned)__builtin_parityll(line);
    return cache->far_latency > 0 && home != unit % 2 && touch(cache, home, address)
               ? cache->far_latency
               : 0;
}

/* When a sector has arrived. Writes pass the first level by, and only its misses are translated. */
static double fetch(const struct warp *warp, uintptr_t address, bool write)
{
    const unsigned unit = warp->block->unit->index;
    struct cache *level = model.levels + (write && model.count);
    double latency = 0;
    while (level < model.levels + model.count && (latency = hit_latency(level, unit, address)) == 0)
        level++;
    latency = latency > 0 ? latency : level->latency;
    double *busy_until = &level->busy_until[level->copies == MAX_UNITS ? unit : 0];
    if (level > model.levels && !touch(&model.tlb, unit, address))
        latency += model.tlb.latency;
    *busy_until = fmax(*busy_until, warp->time) + (double)level->sector / level->per_clock;
    return fmax(*busy_until, warp->time + latency * model.slowdown);
}

/* The different pieces of this size that the warp's accesses to one space cover. */
static size_t pieces_of(const struct warp *warp, void **requests, enum space space, size_t size,
                        uintptr_t *pieces, bool *write)
{
    size_t count = 0;
    uintptr_t highest = 0;
    for (unsigned i = 0; i < warp->count; i++) {
        const struct access *access = requests[i];
        if (!access || access->space != space)
            continue;
        *write = access->write;
        const uintptr_t begin = (uintptr_t)access->address,
                        last = (begin + access->size - 1) / size;
        for (uintptr_t piece = begin / size; piece <= last && count < MAX_PIECES; piece++) {
            size_t at = piece > highest ? 0 : count;
            while (at && pieces[at - 1] != piece)
                at--;
            if (!at)
                pieces[count++] = piece;
            highest = piece > highest ? piece : highest;
        }
    }
    return count;
}

static double through_banks(struct warp *warp, const uintptr_t *words, size_t count)
{
    unsigned in_bank[MAX_BANKS] = {0}, turns = 0;
    double *busy_until = &warp->block->unit->busy_until[PIPE_SHARED];
    for (size_t i = 0; i < count; i++)
        turns += ++in_bank[words[i] % model.banks] > turns;
    *busy_until = fmax(*busy_until, warp->time) + turns;
    return fmax(*busy_until,
                warp->time +
                    (model.shared_latency + model.conflict_cost * (turns - 1)) * model.slowdown);
}

void hierarchy_access(struct warp *warp, void **requests)
{
    uintptr_t pieces[MAX_PIECES];
    const size_t sector = model.levels[0].sector, line = model.constant.line;
    bool write = false;
    double end = warp->time;
    size_t count = pieces_of(warp, requests, SPACE_GLOBAL, sector, pieces, &write);
    for (size_t i = 0; i < count; i++)
        end = fmax(end, fetch(warp, pieces[i] * sector, write));
    count = pieces_of(warp, requests, SPACE_CONSTANT, line, pieces, &write);
    for (size_t i = 0; i < count; i++)
        end = fmax(end, warp->time +
                            model.slowdown *
                                (touch(&model.constant, warp->block->unit->index, pieces[i] * line)
                                     ? model.constant.latency
                                     : model.constant_miss));
    count = pieces_of(warp, requests, SPACE_SHARED, model.bank_width, pieces, &write);
    warp->time = count ? fmax(end, through_banks(warp, pieces, count)) : end;
}

void hierarchy_atomics(struct warp *warp, bool global, unsigned count, unsigned same)
{
    double *busy_until =
        global ? &model.atomics_until : &warp->block->unit->busy_until[PIPE_SHARED];
    warp->time = *busy_until = fmax(*busy_until, warp->time) +
                               fmax(count / (global ? model.global_atomics : model.shared_atomics),
                                    same * model.same_word);
}
