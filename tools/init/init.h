/* SPDX-License-Identifier: MIT */
#ifndef FERRY_INIT_H
#define FERRY_INIT_H

#include "../vm/channel.h"

/* What the host asks for. */
struct request {
	char **argv;
	char **envp;
	char *directory;
	char *module;
	struct start start;
};

/* port.c: the line to the host. */
void port_open(void);
void port_send(enum message_type type, const void *data, size_t size);
void port_receive(struct message *message);

/* Tell the host why the program cannot run, and wait for the end. */
__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);

/* files.c: the guest's own files first, and then the host's as the root. */
void mount_early(void);
void enter_host_files(const char *directory, uid_t user);

/* Returns 0 or an errno. */
int load_module(const char *path, const char *parameters);

/* driver.c */
void load_driver(const struct request *request);

/* monitor.c: GUEST_QMP_PATH. */
void monitor_listen(void);
void monitor_deliver(const struct message *message);

/* program.c: run the program, and serve the host until it ends the guest. */
__attribute__((noreturn)) void run_program(const struct request *request);

/* main.c */
void start_thread(void *(*function)(void *), void *argument);

#endif /* FERRY_INIT_H */
