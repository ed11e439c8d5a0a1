/* The change to the source that suits a finding. */
#include "util/analysis/sharing/naming.h"
#include "util/base/parse.h"

enum {
	ELEMENTS_OF_A_BLOCK = 3, /* in one line, and all one thread's */
};

/* Of a truly shared line's cost, the part in read-only data that is worth a mention. */
constexpr double LEAST_BYSTANDER_SHARE = 0.1;

struct fixer {
	struct sharing *sharing;
	const struct sharing_finding *finding;
	struct sharing_fix *fix;
	uint32_t span;
	enum type_language language;
};

const char *fix_kind_name(enum fix_kind kind)
{
	static const char *const names[] = {
		[FIX_NONE] = "none",
		[FIX_SEPARATE_FIELDS] = "separate-fields",
		[FIX_PAD_ELEMENTS] = "pad-elements",
		[FIX_ALIGN_OBJECTS] = "align-objects",
		[FIX_ALIGN_GLOBALS] = "align-globals",
		[FIX_SEPARATE_BYTES] = "separate-bytes",
		[FIX_SHARD] = "shard",
	};
	return names[kind];
}

/* Printable, and in the result's arena. */
PRINTF_LIKE(2) static const char *phrase(const struct fixer *fixer, const char *format, ...)
{
	AUTO_TEXT struct text text = {};
	va_list args;
	va_start(args, format);
	text_vprintf(&text, format, args);
	va_end(args);
	return printable(fixer->sharing, text_string(&text));
}

static void add_edit(struct fixer *fixer, const char *name, const char *declaration)
{
	name = phrase(fixer, "%s", name);
	vec_for_each(edit, &fixer->fix->edits)
		if (!strcmp(edit->name, name))
			return;
	vec_push(&fixer->fix->edits, (struct fix_edit){ name, declaration });
}

/* "`a`", "`a` and `b`", "`a`, `b` and `c`". */
static const char *edited_names(const struct fixer *fixer)
{
	AUTO_TEXT struct text text = {};
	size_t count = fixer->fix->edits.len;
	for (size_t i = 0; i < count; i++)
		text_printf(&text, "%s`%s`",
			    !i		    ? ""
			    : i + 1 < count ? ", "
					    : " and ",
			    fixer->fix->edits.at[i].name);
	return phrase(fixer, "%s", text_string(&text));
}

/* C++ needs no keyword before a class. */
static const char *as_written(const struct fixer *fixer, const char *type)
{
	bool has_keyword = starts_with(type, "struct ") || starts_with(type, "class ");
	return fixer->language == LANGUAGE_CXX && has_keyword ? strchr(type, ' ') + 1 : type;
}

static const char *rust_wrapper(const struct fixer *fixer)
{
	return phrase(fixer, "Define #[repr(align(%u))] struct Padded<T>(T); or use CachePadded",
		      fixer->span);
}

static void align_member(struct fixer *fixer, const struct type_member *member)
{
	if (fixer->language == LANGUAGE_RUST)
		add_edit(fixer, member->name,
			 phrase(fixer, "%s: Padded<%s>,", member->name,
				type_bare_name(member->type->name)));
	else if (member->bit_size) /* a bit-field cannot be aligned, but a nameless one can */
		add_edit(fixer, member->name,
			 phrase(fixer, "long : 0 __attribute__((aligned(%u))); %s%s : %u;",
				fixer->span, member->before, member->name, member->bit_size));
	else
		add_edit(fixer, member->name,
			 phrase(fixer, "alignas(%u) %s%s%s;", fixer->span,
				as_written(fixer, member->before), member->name, member->after));
}

static void align_type(struct fixer *fixer, const struct data_type *type)
{
	if (fixer->language == LANGUAGE_RUST) {
		const char *name = type_bare_name(type->name);
		add_edit(fixer, name,
			 phrase(fixer, "#[repr(align(%u))] struct %s", fixer->span, name));
		return;
	}
	const struct type_member *first = type->members;
	if (type->member_count && first->name && !strchr(first->name, '.') && !first->bit_size)
		align_member(fixer, first);
}

static void add_caveat(struct fixer *fixer, const char *note)
{
	fixer->fix->caveat =
		fixer->fix->caveat ? phrase(fixer, "%s. %s", fixer->fix->caveat, note) : note;
}

static void note_allocation(struct fixer *fixer)
{
	if (fixer->finding->subject->data.object != OBJECT_HEAP || fixer->language == LANGUAGE_RUST)
		return;
	const char *note =
		fixer->language == LANGUAGE_CXX
			? "Before C++17, new ignores alignas"
			: phrase(fixer,
				 "Allocate with aligned_alloc(%u, size): malloc ignores alignas",
				 fixer->span);
	add_caveat(fixer, note);
}

static bool is_editable(const struct data_type *type)
{
	return type_is_telling(type) && !type_is_library(type);
}

static bool one_thread_has_a_block(const struct sharing_finding *finding)
{
	AUTO(keymap_release) struct keymap elements = KEYMAP(2, 0);
	AUTO(keymap_release) struct keymap counts = KEYMAP(1, 1);
	vec_for_each(access, &finding->accesses) {
		uint32_t known = elements.len;
		if (access->in_worst_line &&
		    keymap_add(&elements, KEY(access->tid, access->line_offset)) == known &&
		    ++*keymap_at(&counts, KEY(access->tid)) == ELEMENTS_OF_A_BLOCK)
			return true;
	}
	return false;
}

static void pad_elements(struct fixer *fixer, const struct data_type *element, const char *array)
{
	struct sharing_fix *fix = fixer->fix;
	fix->kind = FIX_PAD_ELEMENTS;
	const char *which = array ? phrase(fixer, " of `%s`", array) : "";
	if (!type_has_members(element) && one_thread_has_a_block(fixer->finding)) {
		/* A line for each number would cost far more than it saves. */
		fix->kind = FIX_SEPARATE_BYTES;
		fix->advice = phrase(fixer,
				     "give each thread whole lines%s: a copy of its own, or a "
				     "block that starts and ends at a multiple of %u bytes",
				     which, fixer->span);
		return;
	}
	if (is_editable(element)) {
		align_type(fixer, element);
		fix->advice = phrase(fixer, "pad each element%s to a line, by aligning %s", which,
				     element->name);
	} else if (fixer->language == LANGUAGE_RUST) {
		fix->advice = phrase(fixer, "make each element%s a Padded<%s>", which,
				     type_bare_name(element->name));
		fix->caveat = rust_wrapper(fixer);
	} else {
		fix->advice = phrase(fixer, "pad each element%s to a line", which);
		fix->caveat = phrase(fixer, "Wrap its type T: struct { alignas(%u) T value; }",
				     fixer->span);
	}
	note_allocation(fixer);
}

static bool align_objects(struct fixer *fixer, const struct sharing_data *a,
			  const struct sharing_data *b)
{
	if (!is_editable(a->type) || !is_editable(b->type))
		return false;
	align_type(fixer, a->type);
	align_type(fixer, b->type);
	fixer->fix->kind = FIX_ALIGN_OBJECTS;
	fixer->fix->advice =
		a->type->id == b->type->id
			? phrase(fixer, "give each %s lines of its own, by aligning it",
				 a->type_name)
			: phrase(fixer, "keep %s and %s apart, by aligning both", a->type_name,
				 b->type_name);
	note_allocation(fixer);
	return true;
}

static void align_globals(struct fixer *fixer)
{
	vec_for_each(access, &fixer->finding->accesses)
		if (access->in_worst_line && access->data.object_name)
			add_edit(fixer, access->data.object_name, nullptr);
	fixer->fix->kind = FIX_ALIGN_GLOBALS;
	if (fixer->language == LANGUAGE_RUST) {
		fixer->fix->advice = phrase(fixer, "wrap %s in Padded", edited_names(fixer));
		fixer->fix->caveat = rust_wrapper(fixer);
	} else {
		fixer->fix->advice = phrase(fixer, "put alignas(%u) before the declarations of %s",
					    fixer->span, edited_names(fixer));
	}
}

static bool in_one_object(const struct sharing_access *a, const struct sharing_access *b)
{
	return a->data.type && b->data.type && a->data.type->id == b->data.type->id &&
	       a->line_offset - a->data.offset == b->line_offset - b->data.offset;
}

/* Where the way to `later`'s field leaves the way to `earlier`'s. null if it never does. */
static const struct field_step *parting(const struct sharing_access *earlier,
					const struct sharing_access *later, struct field *way)
{
	struct field other;
	type_find_field(earlier->data.type, earlier->data.offset, earlier->size, &other);
	type_find_field(later->data.type, later->data.offset, later->size, way);
	for (size_t i = 0; i < MIN(way->depth, other.depth); i++) {
		const struct field_step *step = &way->steps[i];
		if (step->start == other.steps[i].start)
			continue;
		/* An anonymous member or a base class is aligned through a member of its own. */
		while (step->member && !step->member->name && step + 1 < way->steps + way->depth)
			step++;
		return step;
	}
	return nullptr;
}

/* Sums up which threads use the bytes of the worst line's accesses from `*at` on, and steps on. */
static uint64_t next_users(const struct sharing_finding *finding, size_t *at)
{
	const struct sharing_access *first = &finding->accesses.at[*at], *access = first;
	AUTO_VEC u32_vec tids = {};
	for (; *at < finding->accesses.len && access->in_worst_line &&
	       unit_start(&access->data, access->line_offset) ==
		       unit_start(&first->data, first->line_offset);
	     ++*at, access++)
		sorted_insert(&tids, access->tid);
	uint64_t users = 0;
	vec_for_each(tid, &tids)
		users = hash_mix(users, *tid);
	return users;
}

/* null for an element, and for a member that the user did not name. */
static const char *own_name(const struct field_step *step)
{
	return step->member && !type_is_library(step->parent) ? step->member->name : nullptr;
}

/* A new line starts at each field whose users are not those of the field before it. */
static bool separate_fields(struct fixer *fixer)
{
	const struct sharing_finding *finding = fixer->finding;
	const struct sharing_access *earlier = nullptr;
	uint64_t earlier_users = 0;
	for (size_t at = 0; at < finding->accesses.len && finding->accesses.at[at].in_worst_line;) {
		const struct sharing_access *later = &finding->accesses.at[at];
		uint64_t users = next_users(finding, &at);
		struct field way;
		const struct field_step *step =
			earlier && users != earlier_users && in_one_object(earlier, later)
				? parting(earlier, later, &way)
				: nullptr;
		if (step && !step->member && !fixer->fix->edits.len) {
			pad_elements(fixer, step->type,
				     step > way.steps ? own_name(step - 1) : nullptr);
			return true;
		}
		if (step && step->member && step->member->name && is_editable(step->parent))
			align_member(fixer, step->member);
		earlier = later;
		earlier_users = users;
	}
	if (!fixer->fix->edits.len)
		return false;
	fixer->fix->kind = FIX_SEPARATE_FIELDS;
	fixer->fix->advice =
		phrase(fixer, "start %s%s on a line of its own",
		       fixer->fix->edits.len > 1 ? "each of " : "", edited_names(fixer));
	if (fixer->language == LANGUAGE_RUST)
		fixer->fix->caveat = rust_wrapper(fixer);
	note_allocation(fixer);
	return true;
}

/* The busiest access of another thread to other bytes. */
static const struct sharing_access *rival_of(const struct sharing_finding *finding,
					     const struct sharing_access *victim)
{
	const struct sharing_access *rival = nullptr;
	vec_for_each(access, &finding->accesses)
		if (access->in_worst_line && access->tid != victim->tid &&
		    unit_start(&access->data, access->line_offset) !=
			    unit_start(&victim->data, victim->line_offset) &&
		    (access->writes || victim->writes) &&
		    (!rival ||
		     access->samples + access->evidence > rival->samples + rival->evidence))
			rival = access;
	return rival;
}

static bool separate_by_types(struct fixer *fixer, const struct sharing_access *victim,
			      const struct sharing_access *rival)
{
	const struct sharing_data *a = &victim->data, *b = &rival->data;
	bool globals = a->object == OBJECT_GLOBAL && a->object_name && b->object_name;
	if (globals && strcmp(a->object_name, b->object_name) != 0) {
		align_globals(fixer);
		return true;
	}
	if (!a->type || !b->type)
		return false;
	if (in_one_object(victim, rival))
		return separate_fields(fixer);
	if (a->type->id != b->type->id)
		return align_objects(fixer, a, b);
	if (a->is_indexed && a->offset == b->offset) {
		struct field way;
		type_find_field(a->type, a->offset, victim->size, &way);
		for (size_t i = way.depth; i-- > 1;) {
			if (!way.steps[i].member && way.steps[i - 1].member) {
				pad_elements(fixer, way.steps[i].type, own_name(&way.steps[i - 1]));
				return true;
			}
		}
	}
	uint64_t apart = llabs((int64_t)(victim->line_offset - a->offset) -
			       (int64_t)(rival->line_offset - b->offset));
	bool neighbours = a->in_array || b->in_array || apart == a->type->size;
	if (!neighbours)
		return align_objects(fixer, a, b);
	pad_elements(fixer, a->type, globals ? a->object_name : nullptr);
	return true;
}

static void separate(struct fixer *fixer)
{
	const struct sharing_access *victim = nullptr, *rival = nullptr;
	vec_for_each(access, &fixer->finding->accesses) {
		if (!access->in_worst_line || (victim && access->cost <= victim->cost))
			continue;
		const struct sharing_access *other = rival_of(fixer->finding, access);
		victim = other ? access : victim;
		rival = other ?: rival;
	}
	if (victim && separate_by_types(fixer, victim, rival))
		return;
	fixer->fix->kind = FIX_SEPARATE_BYTES;
	fixer->fix->advice =
		phrase(fixer, "keep what different threads use %u bytes apart", fixer->span);
}

/* A field's name, else a variable's, else null. */
static const char *name_of(const struct sharing_data *data)
{
	return data->field ?: data->object == OBJECT_GLOBAL ? data->object_name : nullptr;
}

/* Data that nobody writes can still pay for the true sharing beside it. */
static void note_bystanders(struct fixer *fixer)
{
	const struct sharing_access *worst = nullptr;
	double cost = 0;
	vec_for_each(access, &fixer->finding->accesses) {
		if (access->writes || access->overlaps || !name_of(&access->data))
			continue;
		cost += access->cost;
		if (!worst || access->cost > worst->cost)
			worst = access;
	}
	if (worst && cost > LEAST_BYSTANDER_SHARE * fixer->finding->cost)
		fixer->fix->caveat = phrase(
			fixer, "`%s` is only read: moving it to another line may save a part",
			name_of(&worst->data));
}

static void shard(struct fixer *fixer)
{
	const struct sharing_access *hottest = fixer->finding->subject;
	vec_for_each(access, &fixer->finding->accesses)
		if (access->overlaps && (!hottest->overlaps || access->cost > hottest->cost))
			hottest = access;
	const char *name = name_of(&hottest->data);
	fixer->fix->kind = FIX_SHARD;
	fixer->fix->advice = phrase(
		fixer,
		"padding cannot end it, as the threads use the same bytes. Shard %s by thread, "
		"or batch the work so that each thread comes to it less often",
		name ? phrase(fixer, "`%s`", name) : "the data");
	note_bystanders(fixer);
}

void suggest_fix(struct sharing *sharing, struct sharing_finding *finding)
{
	const struct data_type *type = finding->subject->data.type;
	struct fixer fixer = { sharing, finding, &finding->fix, sharing->span,
			       type ? type->language : LANGUAGE_C };
	if (finding->verdict == VERDICT_TRUE)
		shard(&fixer);
	else if (finding->verdict != VERDICT_UNKNOWN)
		separate(&fixer);
	else
		finding->fix.advice = "no other thread was seen writing this line: record stores "
				      "too, for longer, and on every CPU (-a)";
	if (!type && !finding->fix.caveat)
		finding->fix.caveat = "Fields are named best in an optimised build with -g";
	if (finding->verdict == VERDICT_BOTH)
		add_caveat(&fixer,
			   "That ends only the false sharing: the rest needs sharding or batching");
}
