/* Data that no variable declares, but whose type follows from what it is. */
#pragma once

#include "arch/insn.h"
#include "util/binary/types/objects.h"

/* A slot of the global offset table is a pointer to the variable that `target` locates. */
void implicit_slot(const struct viewpoint *view, struct value target, struct typed_access *ret);
/* Read-only data that has no symbol is a literal, if it is used as one floating-point number. */
void implicit_literal(const struct viewpoint *view, struct value address, struct typed_access *ret);
/* It is a switch's table, if it is indexed to find the target of a jump. */
void implicit_jump_table(const struct viewpoint *view, struct value table,
			 struct typed_access *ret);

/* Whether C declares the function of this name, or a variant of it, to take only strings. */
bool is_string_routine(const char *name);
/* An instruction of such a function that is written in assembly. */
void implicit_string(struct type_reader *reader, const struct insn *insn, struct typed_access *ret);
