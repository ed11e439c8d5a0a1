/*
 * usage: measure RUNS COMMAND
 * Runs a shell command, with its output discarded, and prints the median wall time in seconds, the
 * median CPU time in seconds and the peak resident memory in KiB. Fails if the command does. One
 * that runs for 12 seconds is stopped: it gets 0 for its times, and its memory so far.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	MOST_RUNS = 99,
	/* A slow peer is not run again once it has had this long. */
	PATIENCE_SECONDS = 2,
	LONGEST_SECONDS = 12,
};

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
	qsort(values, count, sizeof(*values), compare);
	return values[(count - 1) / 2];
}

int main(int argc, char **argv)
{
	long wanted = argc == 3 ? strtol(argv[1], nullptr, 10) : 0;
	if (wanted < 1 || wanted > MOST_RUNS)
		return 2;
	/* What a stopped shell leaves behind must be waited for, to learn its memory. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	double wall[MOST_RUNS], cpu[MOST_RUNS], begun = now();
	long peak = 0;
	int runs = 0;
	for (; runs < wanted && now() - begun < PATIENCE_SECONDS; runs++) {
		double start = now();
		pid_t child = fork();
		if (!child) {
			int null = open("/dev/null", O_RDWR);
			for (int fd = 0; fd < 3; fd++)
				dup2(null, fd);
			setpgid(0, 0);
			alarm(LONGEST_SECONDS);
			execl("/bin/sh", "sh", "-c", argv[2], nullptr);
			_exit(127);
		}
		int status;
		struct rusage usage;
		if (child < 0 || wait4(child, &status, 0, &usage) < 0)
			return 1;
		if (status) {
			kill(-child, SIGKILL);
			if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGALRM)
				return 1;
			while (wait4(-child, &status, 0, &usage) > 0)
				peak = usage.ru_maxrss > peak ? usage.ru_maxrss : peak;
			printf("0 0 %ld\n", peak);
			return 0;
		}
		wall[runs] = now() - start;
		cpu[runs] = seconds(usage.ru_utime) + seconds(usage.ru_stime);
		peak = usage.ru_maxrss > peak ? usage.ru_maxrss : peak;
	}
	printf("%.4f %.4f %ld\n", median(wall, runs), median(cpu, runs), peak);
	return 0;
}
