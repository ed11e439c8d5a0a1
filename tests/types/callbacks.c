/* Callbacks and casts. GCC 16 inlines the likely targets, and gives their variables no place. */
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

/* A guess of the program's own: what is inlined behind it is another function. */
static void raise_all(struct meter *meter)
{
	for (int i = 0; i < 9999; i++)
		meter->total++;
}

void (*volatile kept)(struct meter *meter) = raise_all;
__attribute__((visibility("hidden"))) struct meter *the_meter;

int run_by_hand(struct job *job, void *data)
{
	if (job->run != count) {
		job->run(data);
		return 0;
	}
	raise_all(the_meter);
	((struct gauge *)data)->level = 1;
	return 0;
}

/* Either struct has a field where the first loop writes. */
void cast_twice(void *data, int is_narrow)
{
	struct narrow {
		long first;
		_Atomic long second;
	} *narrow = data;
	struct wide {
		long first, second;
		_Atomic long third;
	} *wide = data;
	if (is_narrow)
		for (int i = 0; i < 9999; i++)
			narrow->second++;
	else
		for (int i = 0; i < 9999; i++)
			wide->third++;
}
