#pragma once

#include <stdint.h>

struct build_id {
	uint8_t size;	   /* 0 if unknown */
	uint8_t bytes[20]; /* zero after `size` */
};
