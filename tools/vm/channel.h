/* SPDX-License-Identifier: MIT */
/*
 * What the command and the guest's init say to each other, over one virtio serial port. Both come
 * from one build, so only a version guards the layout.
 */
#ifndef FERRY_CHANNEL_H
#define FERRY_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <termios.h>
#include <time.h>

#define CHANNEL_VERSION 2

/* Linux's limit on one argument or variable. */
#define MESSAGE_MAX_BYTES (128 << 10)
#define STREAM_CHUNK_BYTES (64 << 10)

/* The 9p tags of the host's files. */
#define SHARE_ROOT "root"
#define SHARE_USR "usr"

#define GUEST_QMP_PATH "/run/ferry-qmp"
#define GUEST_LEDGER_PATH "/run/ferry-check"

enum message_type {
	/* From the guest. */
	MESSAGE_READY, /* int: CHANNEL_VERSION; it has booted */
	MESSAGE_STDOUT,
	MESSAGE_STDERR,
	MESSAGE_LEDGER, /* what was written to GUEST_LEDGER_PATH */
	MESSAGE_STDIN_TAKEN, /* the next chunk may come */
	MESSAGE_SIGNAL_TAKEN,
	MESSAGE_QMP_OPEN,
	MESSAGE_EXIT, /* int: the program's wait status */
	MESSAGE_FAIL, /* text: why the program cannot run */

	/* From the host. */
	MESSAGE_ARGUMENT, /* text */
	MESSAGE_VARIABLE, /* text */
	MESSAGE_DIRECTORY, /* text */
	MESSAGE_MODULE, /* text: the path of another ferry.ko */
	MESSAGE_START, /* struct start */
	MESSAGE_STDIN, /* empty at the end */
	MESSAGE_SIGNAL, /* int: negative for the whole process group */
	MESSAGE_CLOSE, /* int: the descriptor of an output that nothing reads any more */
	MESSAGE_WINDOW, /* struct winsize */

	/* From either. */
	MESSAGE_QMP, /* empty at the end */
};

/**
 * struct start - What the program inherits from the command, beside text.
 * @time: The time of day.
 * @host: The host's name.
 * @files: RLIMIT_NOFILE.
 * @stack: RLIMIT_STACK.
 * @termios: The terminal's modes, with @terminal.
 * @window: Its size.
 * @umask: The file creation mask.
 * @user: The user and group to run as.
 * @devices: How many devices the driver must find.
 * @terminal: Standard input and output are a terminal.
 * @one_output: Standard output and error are one file, so their order matters.
 * @qmp: Serve GUEST_QMP_PATH.
 * @ledger: Serve GUEST_LEDGER_PATH.
 */
struct start {
	struct timespec time;
	struct utsname host;
	struct rlimit files;
	struct rlimit stack;
	struct termios termios;
	struct winsize window;
	uint32_t umask;
	uint32_t user;
	uint32_t devices;
	bool terminal;
	bool one_output;
	bool qmp;
	bool ledger;
};

struct message_header {
	uint32_t type;
	uint32_t size;
};

/* A message as it is received. A NUL follows its data. */
struct message {
	struct message_header header;
	union {
		char data[MESSAGE_MAX_BYTES + 1];
		int number;
		struct start start;
		struct winsize window;
	};
};

/* Any thread may send. These return false when the other end has gone. */
bool channel_send(int fd, enum message_type type, const void *data, size_t size);
bool channel_receive(int fd, struct message *message);

/* Like read() and write(), but they wait even if another process has made the file non-blocking. */
ssize_t read_some(int fd, void *data, size_t size);
bool write_all(int fd, const void *data, size_t size);

#endif /* FERRY_CHANNEL_H */
