/* GCC 16 inlines the likely targets of these calls, and gives their variables no place. */
struct meter {
	_Atomic long total;
};

struct gauge {
	long level, peak;
};

struct job {
	void (*run)(void *data);
	void *data;
};

struct pair_job {
	void (*run)(struct meter *meter, struct gauge *gauge);
	void *first, *second;
};

extern volatile int running;
extern void rest(void);
extern void post(struct job *job, struct pair_job *pair);

static void count(void *data)
{
	struct meter *meter = data;
	while (running)
		meter->total++;
}

static void compare(struct meter *meter, struct gauge *gauge)
{
	while (running) {
		rest();
		gauge->peak = meter->total;
	}
}

void prepare(struct job *job, struct pair_job *pair)
{
	job->run = count;
	pair->run = compare;
	post(job, pair);
}

int run_one(struct job *job)
{
	rest();
	job->run(job->data);
	return 0;
}

int run_pair(struct pair_job *pair)
{
	rest();
	pair->run(pair->first, pair->second);
	return 0;
}
