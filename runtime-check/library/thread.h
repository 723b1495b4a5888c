/* The library's own threads. */
#ifndef RUNTIME_CHECK_LIBRARY_THREAD_H
#define RUNTIME_CHECK_LIBRARY_THREAD_H

#include <pthread.h>
#include <stdbool.h>

#include "passes/base/error.h"

/* The thread takes none of the program's signals. The name has at most 15 characters. */
reach_status thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
			  reach_error *err);

/* Sets a flag that the lock guards, and wakes all who wait for it. */
void threads_stop(pthread_mutex_t *lock, pthread_cond_t *changed, bool *stops);

double seconds_now(void);

#endif
