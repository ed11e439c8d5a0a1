/* Linked as a kernel is: at a high fixed address, with per-CPU variables at 0. */
struct task {
	long state;
	char name[100];
	long priority;
};

struct queue {
	long length;
	long switches;
};

__attribute__((section(".data..percpu"))) struct queue queues;
__attribute__((section(".data..percpu"))) struct task *current;
struct queue waiting[16];

__asm__(".text\n.globl _text, _stext\n_text: _stext: nop");

void count_switch(void)
{
	__asm__ volatile("incq %%gs:%0" : "+m"(queues.switches));
}

long current_priority(void)
{
	struct task *task;
	__asm__("mov %%gs:%1, %0" : "=r"(task) : "m"(current));
	return task->priority;
}

long waiting_length(long cpu)
{
	return waiting[cpu].length;
}
