#include "arch/arm64/spe/subclass.h"

#include "arch/arm64/spe/packet.h"

enum length_field {
	LENGTH_NONE,
	LENGTH_VECTOR, /* EVL, and with it a bit that says "predicated" */
	LENGTH_TILE,   /* ETS */
};

enum {
	PREDICATED = 0x04,
	ADVANCED_SIMD = 0x04,
	STORE = 0x01,
	MOST_MODIFIERS = 6,
};

/* A word of the dump and a trait, which apply when payload & mask == value. */
struct modifier {
	uint8_t mask, value;
	const char *word;
	enum operation_trait trait;
};

#define FLAG(bit) 1 << (bit), 1 << (bit)

static const struct subclass {
	enum spe_class class;
	struct modifier match;
	enum length_field length;
	struct modifier modifiers[MOST_MODIFIERS];
} subclasses[] = {
	{ SPE_CLASS_OTHER,
	  { 0xf8, 0x00, "OTHER" },
	  .modifiers = { { ADVANCED_SIMD, ADVANCED_SIMD, " ASE" },
			 { FLAG(1), " FP", TRAIT_FLOAT },
			 { FLAG(0), " COND-SELECT", TRAIT_CONDITIONAL },
			 { 0x01, 0x00, " INSN-OTHER" } } },
	{ SPE_CLASS_OTHER,
	  { 0x89, 0x08, "SVE-OTHER" },
	  LENGTH_VECTOR,
	  { { FLAG(1), " FP", TRAIT_FLOAT }, { PREDICATED, PREDICATED, " PRED" } } },
	{ SPE_CLASS_OTHER,
	  { 0x89, 0x88, "SME-OTHER" },
	  LENGTH_TILE,
	  { { FLAG(1), " FP", TRAIT_FLOAT } } },
	{ SPE_CLASS_ACCESS, { 0xfe, 0x00, " GP-REG" } },
	{ SPE_CLASS_ACCESS, { 0xfe, 0x04, " SIMD-FP", TRAIT_VECTOR_REGISTER } },
	{ SPE_CLASS_ACCESS, { 0xfe, 0x10, " UNSPEC-REG" } },
	{ SPE_CLASS_ACCESS, { 0xfe, 0x14, " MTE-TAG", TRAIT_TAG } },
	{ SPE_CLASS_ACCESS, { 0xfe, 0x20, " MEMCPY", TRAIT_COPY } },
	{ SPE_CLASS_ACCESS, { 0xff, 0x25, " MEMSET", TRAIT_SET } },
	{ SPE_CLASS_ACCESS, { 0xfe, 0x30, " NV-SYSREG", TRAIT_SYSTEM_REGISTER } },
	{ SPE_CLASS_ACCESS,
	  { 0xfa, 0x40, " GCS", TRAIT_GUARDED_STACK },
	  .modifiers = { { FLAG(2), " COMM" } } },
	{ SPE_CLASS_ACCESS,
	  { 0xe2, 0x02, "" },
	  .modifiers = { { FLAG(2), " AT", TRAIT_ATOMIC },
			 { FLAG(3), " EXCL", TRAIT_EXCLUSIVE },
			 { FLAG(4), " AR", TRAIT_ORDERED } } },
	{ SPE_CLASS_ACCESS,
	  { 0x0a, 0x08, " SVE-SME-REG" },
	  LENGTH_VECTOR,
	  { { PREDICATED, PREDICATED, " PRED" }, { FLAG(7), " SG", TRAIT_SCATTERED } } },
	{ SPE_CLASS_BRANCH,
	  { 0x00, 0x00, "B" },
	  .modifiers = { { FLAG(0), " COND", TRAIT_CONDITIONAL },
			 { FLAG(1), " IND", TRAIT_INDIRECT },
			 { FLAG(2), " GCS", TRAIT_GUARDED_STACK },
			 { 0x18, 0x08, " CR-BL", TRAIT_CALL },
			 { 0x18, 0x10, " CR-RET", TRAIT_RETURN },
			 { 0x18, 0x18, " CR-NON-BL-RET" } } },
};

static bool applies(const struct modifier *modifier, uint8_t payload)
{
	return modifier->word && (payload & modifier->mask) == modifier->value;
}

static const struct subclass *find_subclass(unsigned int class, uint8_t payload)
{
	for (size_t i = 0; i < ARRAY_LEN(subclasses); i++)
		if (subclasses[i].class == class && applies(&subclasses[i].match, payload))
			return &subclasses[i];
	return nullptr;
}

/* In bits, by the formula alone: the last code of each field really means "longer". */
static uint32_t coded_length(enum length_field field, uint8_t payload)
{
	if (field == LENGTH_VECTOR)
		return 32u << (payload >> 4 & 7);
	return 128u << ((payload >> 3 & 0xe) | (payload >> 2 & 1));
}

static struct vector_shape shape_of(enum length_field field, uint8_t payload)
{
	bool tile = field == LENGTH_TILE;
	uint32_t bits = coded_length(field, payload),
		 longest = tile ? LONGEST_TILE : LONGEST_VECTOR;
	return (struct vector_shape){
		.bits = MIN(bits, longest),
		.longer = bits > longest,
		.kind = tile ? VECTOR_SME : VECTOR_SVE,
		.predicate = !tile && payload & PREDICATED ? PREDICATE_UNKNOWN : PREDICATE_NONE,
	};
}

static enum operation_class class_of(unsigned int class, uint8_t payload)
{
	switch (class) {
	case SPE_CLASS_OTHER:
		return OPERATION_OTHER;
	case SPE_CLASS_ACCESS:
		return payload & STORE ? OPERATION_STORE : OPERATION_LOAD;
	case SPE_CLASS_BRANCH:
		return OPERATION_BRANCH;
	default:
		return OPERATION_UNKNOWN;
	}
}

struct spe_subclass spe_subclass_decode(unsigned int class, uint8_t payload)
{
	struct spe_subclass decoded = { .class = class_of(class, payload) };
	const struct subclass *subclass = find_subclass(class, payload);
	if (!subclass)
		return decoded;
	decoded.traits = subclass->match.trait;
	for (size_t i = 0; i < MOST_MODIFIERS; i++)
		if (applies(&subclass->modifiers[i], payload))
			decoded.traits |= subclass->modifiers[i].trait;
	if (subclass->length)
		decoded.vector = shape_of(subclass->length, payload);
	else if (class == SPE_CLASS_OTHER && payload & ADVANCED_SIMD)
		decoded.vector.kind = VECTOR_ASE;
	return decoded;
}

void spe_subclass_dump(struct text *text, unsigned int class, uint8_t payload)
{
	const struct subclass *subclass = find_subclass(class, payload);
	if (class == SPE_CLASS_ACCESS)
		text_puts(text, payload & STORE ? "ST" : "LD");
	else if (!subclass)
		text_printf(text, "OP-TYPE 0x%x (%u)", payload, class);
	if (!subclass)
		return;
	text_puts(text, subclass->match.word);
	if (subclass->length) {
		text_puts(text, subclass->length == LENGTH_TILE ? " ETS " : " EVLEN ");
		text_add_decimal(text, coded_length(subclass->length, payload), 0);
	}
	for (size_t i = 0; i < MOST_MODIFIERS; i++)
		if (applies(&subclass->modifiers[i], payload))
			text_puts(text, subclass->modifiers[i].word);
}
