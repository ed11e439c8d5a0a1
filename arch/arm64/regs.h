/* arm64 registers, as perf events number them. x0 to x30 are 0 to 30. */
#pragma once

enum arm64_reg {
	ARM64_FP = 29,
	ARM64_LR = 30,
	ARM64_SP = 31,
	ARM64_PC = 32,
};
