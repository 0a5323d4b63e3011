// SPDX-License-Identifier: MIT
/* The guest's machine: QEMU's command line and its process. */
#include <cpuid.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <x86gprintrin.h>

#include <json.h>

#include "../child.h"
#include "channel.h"
#include "chip_list.h"
#include "qemu.h"

#define DEFAULT_MEMORY (4ULL << 30)
#define MAX_DEFAULT_CPUS 8
#define CONSOLE_TAIL_BYTES 6000
#define CLOCK_READINGS 8
#define CALIBRATION_MICROSECONDS 5000
#define MS_PER_JIFFY 4
#define CPUID_VMX (1 << 5)
#define CPUID_SVM (1 << 2)

/*
 * Emulation is slow at five-level paging, and at the "rep movsb" that ERMS and FSRM make the C
 * library choose.
 */
#define EMULATED_CPU "max,la57=off,erms=off,fsrm=off"

static const char *const kernel_arguments[] = {
	"console=ttyS0 panic=-1",
	/* The guest is no security boundary, so it pays for no hardening. */
	"mitigations=off rodata=off lsm=capability init_on_alloc=0",
	/* A busy host stops the CPUs for long enough to fail the checks of their timers. */
	"no_timer_check tsc=reliable",
	/* While it patches itself, a kernel mostly waits for its other CPUs. Init starts them. */
	"maxcpus=1 noreplace-smp",
	/* Every device reaches all of memory, so none needs bounce buffers. */
	"swiotlb=noforce",
	/* Self-tests, keys and BPF's types: a third of an emulated boot, and of no use here. */
	"cryptomgr.notests initcall_blacklist=jent_mod_init,crypto_algapi_init,init_encrypted,"
	"load_system_certificate_list,init_ima,btf_module_init,bpf_dummy_struct_ops_init,"
	"bpf_tcp_ca_kfunc_init,crypto_kdf108_init,blake2s_mod_init",
	NULL,
};

G_GNUC_PRINTF(3, 4)
static void add(GPtrArray *args, const char *option, const char *format, ...)
{
	va_list values;

	g_ptr_array_add(args, g_strdup(option));
	va_start(values, format);
	g_ptr_array_add(args, g_strdup_vprintf(format, values));
	va_end(values);
}

/* /dev/kvm can exist without the CPU feature, and then a stock kernel hangs on it. */
static bool kvm_works(void)
{
	unsigned int eax, ebx, intel = 0, amd = 0, edx;

	__get_cpuid(1, &eax, &ebx, &intel, &edx);
	__get_cpuid(0x80000001, &eax, &ebx, &amd, &edx);
	return ((intel & CPUID_VMX) || (amd & CPUID_SVM)) && !access("/dev/kvm", R_OK | W_OK);
}

static void add_number(json_object *object, const char *name, uint64_t value)
{
	if (value)
		json_object_object_add(object, name, json_object_new_uint64(value));
}

char *qemu_device_json(const struct accel_settings *settings, unsigned int index)
{
	static const char *const dma_modes[] = FERRY_DMA_MODE_NAMES;
	g_autofree char *id = g_strdup_printf("ferry%u", index);
	g_autofree char *bus = g_strdup_printf("port%u", index);
	json_object *device = json_object_new_object();
	g_autofree char *description = NULL;
	struct ferry_chip_list chips = {};
	const struct ferry_chip_spec *spec;
	const char *cpu;
	char *text;

	/* From the environment, which a sweep changes between its runs. */
	if (!ferry_chips_read_environment(&chips, &text))
		fail_usage("%s", text);
	spec = ferry_chips_at(&chips, index);
	description = ferry_chip_settings(spec);
	cpu = ferry_chips_cpu(&chips, index, settings->cpu);
	if (!description)
		fail("no memory for the chip's description");

	json_object_object_add(device, "driver", json_object_new_string("ferry"));
	json_object_object_add(device, "id", json_object_new_string(id));
	json_object_object_add(device, "bus", json_object_new_string(bus));
	json_object_object_add(device, "dma",
			       json_object_new_string(dma_modes[spec->info.dma_mode]));
	if (cpu)
		json_object_object_add(device, "cpu", json_object_new_string(cpu));
	json_object_object_add(device, "set", json_object_new_string(description));
	add_number(device, "cores", spec->info.cores);
	add_number(device, "scratchpad", spec->info.scratchpad_bytes);
	add_number(device, "memory", spec->info.memory_bytes);
	add_number(device, "dma-latency", spec->info.dma_latency_ns);
	add_number(device, "dma-bandwidth", spec->info.dma_bandwidth_mbps);
	text = g_strdup(json_object_to_json_string_ext(device, JSON_C_TO_STRING_PLAIN));
	json_object_put(device);
	return text;
}

static void add_machine(GPtrArray *args, const struct qemu_config *config)
{
	bool kvm = kvm_works();

	g_ptr_array_add(args, g_strdup("-nodefaults"));
	g_ptr_array_add(args, g_strdup("-no-user-config"));
	add(args, "-display", "none");
	add(args, "-machine", "q35,sata=off,smbus=off,i8042=off,smm=off");
	if (kvm)
		add(args, "-accel", "kvm,kernel-irqchip=%s", config->iommu ? "split" : "on");
	else
		add(args, "-accel", "tcg,thread=multi");
	add(args, "-cpu", "%s", kvm ? "host" : EMULATED_CPU);
	add(args, "-smp", "%u", config->cpus ?: MIN(g_get_num_processors(), MAX_DEFAULT_CPUS));
	add(args, "-m", "%" PRIu64 "M", (uint64_t)(config->memory_bytes ?: DEFAULT_MEMORY) >> 20);
	add(args, "-action", "reboot=%s", config->reboot ? "reset" : "shutdown");
	/* It covers only the devices that come after it. */
	if (config->iommu)
		add(args, "-device", "intel-iommu,intremap=on");

	for (unsigned int i = 0; i < config->settings.devices; i++) {
		g_autofree char *device = qemu_device_json(&config->settings, i);

		add(args, "-device", "pcie-root-port,id=port%u,chassis=%u,io-reserve=0", i, i + 1);
		add(args, "-device", "%s", device);
	}
}

static char *guest_file(const struct qemu_config *config, const char *name)
{
	g_autofree char *standard = tree_path("lib/ferry/guest");
	char *path = g_build_filename(config->guest ?: standard, name, NULL);

	if (!access(path, R_OK))
		return path;
	if (config->guest)
		fail_usage(
			"--guest: cannot read %s: %s; scripts/build-guest makes such a directory",
			path, strerror(errno));
	fail("cannot read the guest's %s: %s; run \"make guest\", or install ferry-guest", path,
	     strerror(errno));
}

/* Read the time stamp counter and the clock together, with no preemption in between. */
static void read_clocks(double *ticks, double *ms)
{
	uint64_t least = UINT64_MAX;
	struct timespec now;

	for (int i = 0; i < CLOCK_READINGS; i++) {
		uint64_t before = __rdtsc(), taken;

		clock_gettime(CLOCK_MONOTONIC, &now);
		taken = __rdtsc() - before;
		if (taken < least) {
			least = taken;
			*ticks = (double)before + (double)taken / 2;
			*ms = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
		}
	}
}

/* An emulated guest reads the host's counter, and on a busy host it would measure it wrongly. */
static void add_clock_rate(GString *line)
{
	double ticks[2] = {}, ms[2] = {}, khz;

	read_clocks(&ticks[0], &ms[0]);
	g_usleep(CALIBRATION_MICROSECONDS);
	read_clocks(&ticks[1], &ms[1]);
	khz = (ticks[1] - ticks[0]) / (ms[1] - ms[0]);
	g_string_append_printf(line, " tsc_early_khz=%.0f lpj=%.0f", khz, khz * MS_PER_JIFFY);
}

static void add_kernel(GPtrArray *args, const struct qemu_config *config)
{
	/* On waking, QEMU would load an ELF image again, over the kernel that runs. */
	g_autofree char *kernel = guest_file(config, config->suspend ? "vmlinuz" : "kernel");
	g_autofree char *initramfs = guest_file(config, "initramfs");
	g_autofree char *standard = g_strjoinv(" ", (char **)kernel_arguments);
	g_autoptr(GString) line = g_string_new(standard);

	g_string_append_printf(line, " loglevel=%d ferry.timeout_ms=%u", config->console ? 7 : 4,
			       config->settings.timeout_ms);
	if (config->settings.context_memory_bytes)
		g_string_append_printf(line, " ferry.context_memory_mib=%" PRIu64,
				       config->settings.context_memory_bytes >> 20);
	if (!kvm_works())
		add_clock_rate(line);
	if (config->iommu)
		g_string_append(line, " intel_iommu=on iommu.strict=1");
	for (guint i = 0; config->kernel_args && i < config->kernel_args->len; i++)
		g_string_append_printf(line, " %s", (char *)config->kernel_args->pdata[i]);
	add(args, "-kernel", "%s", kernel);
	add(args, "-initrd", "%s", initramfs);
	add(args, "-append", "%s", line->str);
}

static void add_share(GPtrArray *args, const char *tag, const char *path)
{
	add(args, "-fsdev", "local,id=%s,path=%s,security_model=none,multidevs=remap", tag, path);
	add(args, "-device", "virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag);
}

/* The socket's name goes at once, so that no other user finds it and no crash leaves it behind. */
static int listen_for_monitor(struct qemu *qemu)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	char directory[] = "/tmp/ferry-XXXXXX";
	int listener = socket(AF_UNIX, SOCK_STREAM, 0);

	if (!g_mkdtemp(directory))
		fail("cannot make a directory in /tmp for --qmp: %s", strerror(errno));
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/qmp", directory);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 1))
		fail("cannot listen at %s: %s", address.sun_path, strerror(errno));
	qemu->monitor = open(address.sun_path, O_PATH | O_CLOEXEC);
	unlink(address.sun_path);
	rmdir(directory);
	return listener;
}

int qemu_connect_monitor(const struct qemu *qemu)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", qemu->monitor);
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	close(fd);
	return -1;
}

static int open_console(const char *path)
{
	int fd = path ? open(path, O_RDWR | O_CREAT | O_TRUNC | O_NOCTTY, 0666) :
			memfd_create("console", 0);

	if (fd < 0)
		fail("cannot open the console's file %s: %s", path ?: "in memory", strerror(errno));
	return fd;
}

char *qemu_console_tail(const struct qemu *qemu)
{
	off_t start = MAX(lseek(qemu->console, 0, SEEK_END) - CONSOLE_TAIL_BYTES, 0);
	char text[CONSOLE_TAIL_BYTES];
	ssize_t size = pread(qemu->console, text, sizeof(text), start);

	return g_strchomp(g_strndup(text, MAX(size, 0)));
}

static G_NORETURN void exec_qemu(char **argv)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	/* The terminal and its signals are the program's. */
	setpgid(0, 0);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	exec_program(argv);
}

void qemu_start(struct qemu *qemu, const struct qemu_config *config, const sigset_t *mask)
{
	g_autoptr(GPtrArray) args = g_ptr_array_new_with_free_func(g_free);
	char *program = tree_path("lib/ferry/qemu/qemu-system-x86_64");
	int listener = -1;
	int pair[2];

	g_ptr_array_add(args, program);
	add_machine(args, config);
	add_kernel(args, config);
	if (access(program, X_OK))
		fail("cannot run %s: %s; run \"make guest\", or install ferry-guest", program,
		     strerror(errno));
	add_share(args, SHARE_ROOT, "/");
	add_share(args, SHARE_USR, "/usr");

	qemu->console = open_console(config->console);
	add(args, "-chardev", "file,id=console,append=on,path=/proc/self/fd/%d", qemu->console);
	add(args, "-serial", "chardev:console");

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
		fail("cannot make a socket for the guest: %s", strerror(errno));
	qemu->channel = pair[0];
	fcntl(qemu->channel, F_SETFD, FD_CLOEXEC);
	add(args, "-chardev", "socket,id=channel,fd=%d", pair[1]);
	add(args, "-device", "virtio-serial-pci,id=serial,max_ports=2");
	add(args, "-device", "virtserialport,bus=serial.0,nr=1,chardev=channel");

	qemu->monitor = -1;
	if (config->qmp) {
		listener = listen_for_monitor(qemu);
		add(args, "-chardev", "socket,id=qmp,fd=%d,server=on,wait=off", listener);
		add(args, "-mon", "chardev=qmp,mode=control");
	}
	for (guint i = 0; config->qemu_args && i < config->qemu_args->len; i++)
		g_ptr_array_add(args, g_strdup(config->qemu_args->pdata[i]));
	g_ptr_array_add(args, NULL);

	qemu->pid = child_fork(mask);
	if (!qemu->pid)
		exec_qemu((char **)args->pdata);
	close(pair[1]);
	if (listener >= 0)
		close(listener);
}

int qemu_stop(struct qemu *qemu)
{
	int status = 0;

	kill(qemu->pid, SIGKILL);
	waitpid(qemu->pid, &status, 0);
	return status;
}
