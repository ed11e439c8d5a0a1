#include "util/capture/open/refusal.h"

#include <errno.h>

#include "util/capture/host/procfs.h"
#include "util/capture/open/libperf.h"

int refusal_of(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
	AUTO_CLOSE int fd = kernel_event_open(attr, tid, cpu, -1);
	return fd < 0 ? -fd : 0;
}

static long paranoia(void)
{
	return procfs_kernel_setting("perf_event_paranoid", 2);
}

static struct error *too_paranoid(const char *what, long needed)
{
	if (paranoia() <= needed)
		return error_format("a security module or the kernel's lockdown forbids %s; see "
				    "'dmesg' for the rule",
				    what);
	return error_format("kernel.perf_event_paranoid is %ld, which forbids %s; run 'sudo sysctl "
			    "kernel.perf_event_paranoid=%ld', or use sudo",
			    paranoia(), what, needed);
}

/* No event opens at all. perf_event_paranoid gives EACCES; a seccomp filter gives another code. */
static struct error *explain_total_refusal(int code)
{
	struct task_status self = {};
	procfs_status(getpid(), &self);
	if (self.seccomp && (code != EACCES || paranoia() <= 2))
		return error_format("a seccomp filter blocks perf_event_open, as containers do by "
				    "default; start the container with '--cap-add PERFMON' or "
				    "'--security-opt seccomp=unconfined'");
	if (code == EACCES || code == EPERM)
		return too_paranoid("perf events", 2);
	if (code == ENOSYS || code == ENODEV)
		return error_format("this kernel has no perf events; use one built with "
				    "CONFIG_PERF_EVENTS, outside a sandbox such as gVisor");
	return error_errno(code, "the kernel opens no event");
}

static struct error *explain_permission(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
	if (refusal_of(&HARMLESS_ATTR(), tid, cpu))
		return tid < 0 ? too_paranoid("observing whole CPUs", 0)
			       : error_format("thread %d belongs to another user, or is not "
					      "dumpable; use sudo",
					      tid);
	if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW)
		return too_paranoid("recording tracepoints", -1);
	if (!attr->exclude_kernel)
		return too_paranoid("observing the kernel", 1);
	return too_paranoid("this event or its options", paranoia() > 1 ? 1 : -1);
}

static struct error *explain_absence(const struct perf_event_attr *attr)
{
	struct perf_event_attr cycles = HARMLESS_ATTR();
	cycles.type = PERF_TYPE_HARDWARE;
	cycles.config = PERF_COUNT_HW_CPU_CYCLES;
	bool of_cpu = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
		      attr->type == PERF_TYPE_RAW;
	if (of_cpu && refusal_of(&cycles, 0, -1))
		return error_format("this machine has no hardware counters, as in most virtual "
				    "machines; use '-e cpu-clock'");
	return error_format("this machine does not have it; 'perch list' shows what it has");
}

/* Takes features away, one after another, until the event opens. The last one is to blame. */
static const char *find_unsupported(struct perf_event_attr attr, pid_t tid, int cpu)
{
#define BLAME(change, advice)                                                                      \
	if ((change), !refusal_of(&attr, tid, cpu))                                                \
	return advice
	BLAME(attr.precise_ip = 0, "it cannot be that precise; use the modifier P, or fewer p");
	BLAME((attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK, attr.branch_sample_type = 0),
	      "it cannot record these branches here; remove -b, -j or '--call-graph lbr'");
	BLAME((attr.sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR),
	       attr.sample_regs_user = attr.sample_regs_intr = 0),
	      "it cannot record these registers; name fewer");
	BLAME(attr.sample_type &= ~(PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE),
	      "page sizes take Linux 5.11; remove --data-page-size and --code-page-size");
	BLAME((attr.use_clockid = 0, attr.clockid = 0),
	      "it cannot use that clock; try '-k monotonic'");
	BLAME(attr.inherit = 0, "it cannot follow new threads; use --no-inherit, or -a");
	BLAME((attr.exclude_user = attr.exclude_kernel = attr.exclude_hv = attr.exclude_idle = 0,
	       attr.exclude_guest = attr.exclude_host = 0),
	      "it cannot tell privilege levels apart; remove its modifiers");
	BLAME((attr.freq = 0, attr.sample_period = 1 << 20),
	      "it cannot sample at that rate; give another period with -c");
	BLAME(attr.sample_period = 0, "it can count but not sample; use 'perch stat'");
#undef BLAME
	return nullptr;
}

static struct error *explain_invalid(const struct event_spec *spec, bool in_group, pid_t tid,
				     int cpu, int code)
{
	const struct perf_event_attr *attr = &spec->attr;
	long most = procfs_kernel_setting("perf_event_max_sample_rate", INT32_MAX);
	if (attr->freq && attr->sample_freq > (uint64_t)most)
		return error_format("its rate is above kernel.perf_event_max_sample_rate; use at "
				    "most %ld",
				    most);
	if (in_group && !refusal_of(attr, tid, cpu))
		return error_format("it does not fit in its group; split the group, or add the "
				    "modifier W");
	const char *advice = find_unsupported(*attr, tid, cpu);
	if (advice)
		return error_format("%s", advice);
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return error_format("the CPU has no such breakpoint; align the address to the "
				    "length, and use rw, w or x");
	return error_errno(code, "the kernel does not accept its terms ('perch list' shows them)");
}

static struct error *explain(const struct event_spec *spec, bool in_group, pid_t tid, int cpu,
			     int code)
{
	switch (code) {
	case EACCES:
	case EPERM:
		return explain_permission(&spec->attr, tid, cpu);
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return explain_absence(&spec->attr);
	case EINVAL:
	case EOPNOTSUPP:
		return explain_invalid(spec, in_group, tid, cpu, code);
	case EBUSY:
		return error_format("another program has its PMU; stop that one first");
	case ENOSPC:
		return error_format("the CPU has no more breakpoint registers; use fewer");
	case E2BIG:
		return error_format(
			"this kernel is too old for its terms, or its group is too large");
	case EOVERFLOW:
		return error_format(
			"its stack depth is above kernel.perf_event_max_stack; raise that");
	case ENODATA:
		return error_format(
			"it needs mem-loads-aux to lead its group; use 'perch mem record'");
	default:
		return error_errno(code, "the kernel refuses it");
	}
}

struct error *refusal_explain(const struct event_spec *spec, bool in_group, pid_t tid, int cpu,
			      int code)
{
	int total = refusal_of(&HARMLESS_ATTR(), 0, -1);
	struct error *error = total ? explain_total_refusal(total)
				    : error_wrap(explain(spec, in_group, tid, cpu, code),
						 "cannot open '%s'", spec->name);
	error->code = code;
	return error;
}
