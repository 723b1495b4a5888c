#include "runtime-check/library/thread.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

reach_status thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
			  reach_error *err)
{
	sigset_t blocked, before;
	int error;

	sigfillset(&blocked);
	/* A CPU device may run a kernel on the thread, and handle its faults. */
	sigdelset(&blocked, SIGFPE);
	sigdelset(&blocked, SIGSEGV);
	sigdelset(&blocked, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	error = pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error) {
		errno = error;
		return fail(err, REACH_ERROR_MEMORY, "cannot start a thread: %m");
	}
	pthread_setname_np(*thread, name);
	return REACH_OK;
}

void threads_stop(pthread_mutex_t *lock, pthread_cond_t *changed, bool *stops)
{
	pthread_mutex_lock(lock);
	*stops = true;
	pthread_cond_broadcast(changed);
	pthread_mutex_unlock(lock);
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
