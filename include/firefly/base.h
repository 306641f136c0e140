/* Errors, vectors and workers: what every other header needs. */
#ifndef FIREFLY_BASE_H
#define FIREFLY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FLY_VERSION "0.3.0"

#if defined(_WIN32) && defined(FLY_EXPORTS)
#define FLY_SHARED __declspec(dllexport)
#elif defined(_WIN32) && defined(FLY_DLL)
#define FLY_SHARED __declspec(dllimport)
#elif defined(FLY_EXPORTS)
#define FLY_SHARED __attribute__((visibility("default")))
#else
#define FLY_SHARED
#endif

#ifdef __cplusplus
#define FLY_API extern "C" FLY_SHARED
#else
#define FLY_API extern FLY_SHARED
#endif

typedef struct fly_vec3 {
    float x, y, z;
} fly_vec3;

typedef enum fly_result {
    FLY_OK,
    FLY_ERROR_ARGUMENT, /* an unknown name, or a value out of range */
    FLY_ERROR_MEMORY,
    FLY_ERROR_GEOMETRY, /* nothing to light, a bad index, or a number that is not finite */
    FLY_ERROR_FORMULA,
    FLY_ERROR_FILE,
    FLY_ERROR_NO_SHADING, /* in a photo */
    FLY_ERROR_DEVICE,     /* no OpenGL, or its driver failed */
} fly_result;

/* Every call that takes an error accepts NULL, and fills it only on failure. */
typedef struct fly_error {
    fly_result code;
    int column;         /* in a formula, counted from 1; otherwise 0 */
    char message[1024]; /* one line, for a person */
} fly_error;

/* One item of a parallel job. `worker` is below fly_workers.count, and no two running items share one. */
typedef void fly_task(void *context, int item, int worker);

/* Threads on loan. `run` calls the task once for each item, in any order, and returns when all are done.
 * A zeroed struct means the calling thread alone. Results never depend on the workers. */
typedef struct fly_workers {
    int count;
    void (*run)(void *user, fly_task *task, void *context, int item_count);
    void *user;
} fly_workers;

FLY_API void fly_workers_run(fly_workers workers, fly_task *task, void *context, int item_count);

/* Firefly's own workers, for hosts that have none. One thread at a time may run jobs on a pool. */
typedef struct fly_pool fly_pool;

#define FLY_MAX_THREADS 256

/* `thread_count` includes the caller. Returns NULL for one thread, in a build without threads, or if none could
 * start. NULL is a valid pool that runs everything on the calling thread. */
FLY_API fly_pool *fly_pool_create(int thread_count);
FLY_API fly_workers fly_pool_workers(fly_pool *pool);
FLY_API void fly_pool_destroy(fly_pool *pool);

/* Finds the name that a mistyped one was meant to be: offer each candidate, then read `best`, which stays NULL if
 * none is close. */
typedef struct fly_suggestion {
    const char *typed;
    const char *best;
    int distance;
} fly_suggestion;

FLY_API void fly_suggest(fly_suggestion *suggestion, const char *candidate);

#endif
