// SPDX-License-Identifier: MIT
/* The guest's machine: QEMU's command line and its process. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <json.h>

#include "../child.h"
#include "channel.h"
#include "chip_list.h"
#include "host.h"
#include "qemu.h"

#define DEFAULT_MEMORY (4ULL << 30)
#define MAX_DEFAULT_CPUS 8
#define CONSOLE_TAIL_BYTES 6000
/* Where an arm64 kernel image says what it is. */
#define ARM64_MAGIC "ARM\x64"
#define ARM64_MAGIC_OFFSET 0x38

/*
 * Emulation is slow at five-level paging, and at the "rep movsb" that ERMS and FSRM make the C
 * library choose.
 */
#define EMULATED_CPU "max,la57=off,erms=off,fsrm=off"

/* It takes pages of 4, 16 and 64 KiB, and has none of the features that are slow to emulate. */
#define ARM64_CPU "cortex-a76"

/* The guest is no security boundary, so it pays for no hardening. */
#define KERNEL_ARGUMENTS "panic=-1 mitigations=off rodata=off lsm=capability init_on_alloc=0"

static const char *const x86_kernel_arguments[] = {
	"console=ttyS0",
	/* A busy host stops the CPUs for long enough to fail the checks of their timers. */
	"no_timer_check tsc=reliable",
	/* While it patches itself, a kernel mostly waits for its other CPUs. Init starts them. */
	"maxcpus=1 noreplace-smp",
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

static void add_number(json_object *object, const char *name, uint64_t value)
{
	if (value)
		json_object_object_add(object, name, json_object_new_uint64(value));
}

char *qemu_device_json(const struct qemu_config *config, unsigned int index)
{
	static const char *const dma_modes[] = FERRY_DMA_MODE_NAMES;
	const char *driver = config->platform_bus ? "ferry-sysbus" : "ferry";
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
	cpu = ferry_chips_cpu(&chips, index, config->settings.cpu);
	if (!description)
		fail("no memory for the chip's description");

	json_object_object_add(device, "driver", json_object_new_string(driver));
	json_object_object_add(device, "id", json_object_new_string(id));
	if (!config->platform_bus)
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

static void add_q35(GPtrArray *args, const struct qemu_config *config)
{
	bool kvm = host_has_x86_kvm();

	if (config->platform_bus)
		fail_usage(
			"--bus: only an arm64 guest has the platform bus; name one with --guest");
	add(args, "-machine", "q35,sata=off,smbus=off,i8042=off,smm=off");
	if (kvm)
		add(args, "-accel", "kvm,kernel-irqchip=%s", config->iommu ? "split" : "on");
	else
		add(args, "-accel", "tcg,thread=multi");
	add(args, "-cpu", "%s", kvm ? "host" : EMULATED_CPU);
	/* It covers only the devices that come after it. */
	if (config->iommu)
		add(args, "-device", "intel-iommu,intremap=on");
}

static void add_virt(GPtrArray *args, const struct qemu_config *config)
{
	if (config->platform_bus && config->iommu)
		fail_usage("--iommu: QEMU's SMMU serves only PCI; leave out --bus platform");
	if (config->suspend)
		fail_usage("--suspend: an arm64 guest cannot suspend to RAM; use an x86-64 one");
	add(args, "-machine", "virt,gic-version=3%s", config->iommu ? ",iommu=smmuv3" : "");
	add(args, "-accel", "tcg,thread=multi");
	add(args, "-cpu", ARM64_CPU);
}

static void add_machine(GPtrArray *args, const struct qemu_config *config, bool arm64)
{
	g_ptr_array_add(args, g_strdup("-nodefaults"));
	g_ptr_array_add(args, g_strdup("-no-user-config"));
	add(args, "-display", "none");
	if (arm64)
		add_virt(args, config);
	else
		add_q35(args, config);
	add(args, "-smp", "%u", config->cpus ?: MIN(g_get_num_processors(), MAX_DEFAULT_CPUS));
	add(args, "-m", "%" PRIu64 "M", (uint64_t)(config->memory_bytes ?: DEFAULT_MEMORY) >> 20);
	add(args, "-action", "reboot=%s", config->reboot ? "reset" : "shutdown");

	for (unsigned int i = 0; i < config->settings.devices; i++) {
		g_autofree char *device = qemu_device_json(config, i);

		if (!config->platform_bus)
			add(args, "-device", "pcie-root-port,id=port%u,chassis=%u,io-reserve=0", i,
			    i + 1);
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

static bool guest_is_arm64(const struct qemu_config *config)
{
	g_autofree char *kernel = guest_file(config, "kernel");
	int fd = open(kernel, O_RDONLY | O_CLOEXEC);
	char magic[sizeof(ARM64_MAGIC) - 1];
	bool found = pread(fd, magic, sizeof(magic), ARM64_MAGIC_OFFSET) == sizeof(magic) &&
		     !memcmp(magic, ARM64_MAGIC, sizeof(magic));

	close(fd);
	return found;
}

/* A guest whose programs are not the host's kind brings them along. */
static char *guest_usr(const struct qemu_config *config)
{
	g_autofree char *own = config->guest ? g_build_filename(config->guest, "usr", NULL) : NULL;

	return g_strdup(own && g_file_test(own, G_FILE_TEST_IS_DIR) ? own : "/usr");
}

static bool has_kernel_arg(const struct qemu_config *config, const char *text)
{
	for (guint i = 0; config->kernel_args && i < config->kernel_args->len; i++) {
		if (strstr(config->kernel_args->pdata[i], text))
			return true;
	}
	return false;
}

static void add_x86_kernel_arguments(GString *line, const struct qemu_config *config)
{
	for (const char *const *words = x86_kernel_arguments; *words; words++)
		g_string_append_printf(line, " %s", *words);
	if (!host_has_x86_kvm())
		host_add_clock_rate(line);
	if (config->iommu)
		g_string_append(line, " intel_iommu=on");
	/* Otherwise a panic during a suspend or a resume would not reach the console. */
	if (config->suspend)
		g_string_append(line, " no_console_suspend");
}

static void add_kernel(GPtrArray *args, const struct qemu_config *config, bool arm64)
{
	/* On waking, QEMU would load an ELF image again, over the kernel that runs. */
	g_autofree char *kernel = guest_file(config, config->suspend ? "vmlinuz" : "kernel");
	g_autofree char *initramfs = guest_file(config, "initramfs");
	g_autoptr(GString) line = g_string_new(KERNEL_ARGUMENTS);

	if (arm64)
		g_string_append(line, " console=ttyAMA0");
	else
		add_x86_kernel_arguments(line, config);
	/* No device needs bounce buffers. A later "swiotlb=force" could not undo this. */
	if (!arm64 && !has_kernel_arg(config, "swiotlb="))
		g_string_append(line, " swiotlb=noforce");
	g_string_append_printf(line, " loglevel=%d ferry.timeout_ms=%u", config->console ? 7 : 4,
			       config->settings.timeout_ms);
	if (config->settings.context_memory_bytes)
		g_string_append_printf(line, " ferry.context_memory_mib=%" PRIu64,
				       config->settings.context_memory_bytes >> 20);
	if (config->iommu)
		g_string_append(line, " iommu.strict=1");
	for (guint i = 0; config->kernel_args && i < config->kernel_args->len; i++)
		g_string_append_printf(line, " %s", (char *)config->kernel_args->pdata[i]);
	add(args, "-kernel", "%s", kernel);
	add(args, "-initrd", "%s", initramfs);
	add(args, "-append", "%s", line->str);
}

static void add_share(GPtrArray *args, const char *tag, const char *path)
{
	g_autoptr(GString) quoted = g_string_new(path);

	g_string_replace(quoted, ",", ",,", 0);
	add(args, "-fsdev", "local,id=%s,path=%s,security_model=none,multidevs=remap", tag,
	    quoted->str);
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
	bool arm64 = guest_is_arm64(config);
	char *program = tree_path(arm64 ? "lib/ferry/qemu/qemu-system-aarch64" :
					  "lib/ferry/qemu/qemu-system-x86_64");
	g_autofree char *usr = guest_usr(config);
	int listener = -1;
	int pair[2];

	g_ptr_array_add(args, program);
	add_machine(args, config, arm64);
	add_kernel(args, config, arm64);
	if (access(program, X_OK))
		fail("cannot run %s: %s; %s", program, strerror(errno),
		     arm64 ? "run \"make arm64-guest\"" :
			     "run \"make guest\", or install ferry-guest");
	add_share(args, SHARE_ROOT, "/");
	add_share(args, SHARE_USR, usr);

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
