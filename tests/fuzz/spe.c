/* An SPE trace, or its metadata, through the decoder and the dump. */
#include <assert.h>

#include "arch/arm64/spe/dump.h"
#include "arch/arm64/spe/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void decode(const uint8_t *bytes, size_t size, struct text *text)
{
	static struct spe_subclasses subclasses;
	if (!subclasses.of[0].class)
		spe_subclasses_init(&subclasses);
	const uint64_t midrs[] = { 0, 0x410fd0c0, 0xc00fac40, 0x480fd060 };
	struct spe_model model = spe_model_of(midrs[size % ARRAY_LEN(midrs)], size << 20);
	struct spe_decoder decoder = { bytes, size };
	struct spe_record record = {};
	for (size_t before = 0; spe_decoder_next(&decoder, &record); before = decoder.at) {
		/* A PC and an End, at the least. */
		assert(decoder.at >= before + 10 && decoder.at <= size);
		struct operation op;
		spe_record_operation(&record, &subclasses, &op);
		assert(spe_data_source(&model, &record, &op));
		text_add_operation(text, op.class, op.traits);
		text_add_operation_events(text, op.events);
		text_add_vector_length(text, op.vector);
		text_add_simd(text, op.vector);
	}
	assert(decoder.damaged <= size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO_TEXT struct text text = {};
	decode(bytes, size, &text);
	spe_is_raw_buffer(bytes, size);
	spe_dump(&text, bytes, size);
	spe_dump_info(&text, cursor_over(bytes, size));
	return 0;
}
