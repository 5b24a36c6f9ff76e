/* Device memory, and the check of each access to it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* New memory holds rubbish. NULL if there is no room. */
void *global_allocate(size_t size);
/* Makes a module's own memory the device's, until it is released. */
void global_adopt(void *memory, size_t size);
bool global_release(void *memory);
bool global_contains(const void *address, size_t size);
size_t global_used(void);

/* Allocations are another device's from when it is set, until it is set to -1. */
void global_allocate_on(int peer);
int global_peer_of(const void *address);

/* What kernels did in other devices' memory since the last call. */
struct peer_traffic {
    int peer;
    double read, written, loads;
};
struct peer_traffic global_take_traffic(void);

char *shared_create(size_t size);
void shared_spoil(char *shared, size_t size); /* fills it with rubbish again */
void shared_destroy(char *shared, size_t size);

/* On a thread: traps unless the bytes are its stack, its block's shared memory or allocated. */
void memory_access(const void *address, size_t size, bool write);

/* The same, and waits for as long as a load or a store takes. */
void memory_move(const void *address, size_t size, bool write);
