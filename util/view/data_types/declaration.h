/* Types and members as C declares them, for every view of data types. All text is printable. */
#pragma once

#include "util/analysis/data_types/advice.h"

/* "struct ledger {", or "typedef struct {" if only a typedef names it. */
void declare_opening(struct text *text, const struct data_type *type);
/* What ends that, with the attributes. */
void declare_closing(struct text *text, const struct data_type *type);

/* The member's type, up to where its name would be; for a base class, just its name. */
void declare_member_type(struct text *text, const struct type_member *member);
/* The rest, with the semicolon: the name, dimensions, bit width and alignment. */
void declare_member_name(struct text *text, const struct type_member *member);
/* For a member whose own members are listed: what goes before them, and what after. */
void declare_member_opening(struct text *text, const struct type_member *member);
void declare_member_closing(struct text *text, const struct type_member *member);

/* The reordered definition, ready to compile, in whole lines. */
void declare_advice(struct text *text, const struct data_type *type,
		    const struct layout_advice *advice, uint32_t line_size);
