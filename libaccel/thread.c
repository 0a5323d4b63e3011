// SPDX-License-Identifier: MIT
/* Starting the library's own threads. */
#include <signal.h>

#include "util.h"

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
	sigset_t all, old;
	pthread_t started;
	int error;

	/* The program's signals are for its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&started, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (error)
		return fail(-ENOMEM, "cannot start a thread: %s; see ulimit %s", strerror(error),
			    address_space_is_limited() ? "-v and -u" : "-u");

	pthread_setname_np(started, name);
	if (thread)
		*thread = started;
	else
		pthread_detach(started);
	return 0;
}

int helper_wake(struct helper *helper, void *data)
{
	if (!helper->started && thread_start(&helper->thread, helper->name, helper->run, data))
		return -ENOMEM;
	helper->started = true;
	pthread_cond_signal(&helper->wake);
	return 0;
}

void helper_join(struct helper *helper)
{
	pthread_cond_signal(&helper->wake);
	if (helper->started)
		pthread_join(helper->thread, NULL);
}
