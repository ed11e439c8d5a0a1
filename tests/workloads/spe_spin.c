/* usage: spe_spin HUNDREDTHS: uses that much CPU time in one function, however busy the machine is.
 */
#include <stdlib.h>
#include <time.h>

__attribute__((noipa)) static void spin(void)
{
	for (volatile int i = 0; i < 200000; i++) {
	}
}

int main(int argc, char **argv)
{
	clock_t end = (argc > 1 ? strtol(argv[1], NULL, 10) : 10) * (CLOCKS_PER_SEC / 100);
	while (clock() < end)
		spin();
	return 0;
}
