#include "util/analysis/data_types/fields.h"

enum {
	/* Anonymous members are always opened, and could nest into any number of rows. */
	MOST_ROWS = 1 << 16,
};

/* The members that a site's access passes through, outermost first. */
struct route {
	const struct type_member *members[FIELD_MOST_STEPS + 1];
	uint32_t depth;
	bool is_shared;
	struct heat_site *site;
};

typedef VEC(const struct route *) route_vec;

static struct route route_of(const struct data_type *type, struct heat_site *site)
{
	struct route route = { .site = site };
	struct field field;
	type_find_field(type, site->access.offset, site->access.size, &field);
	for (size_t i = 0; i < field.depth; i++) {
		if (field.steps[i].member)
			route.members[route.depth++] = field.steps[i].member;
	}
	route.is_shared = field.is_ambiguous;
	if (field.is_ambiguous)
		route.members[route.depth++] = field.first_candidate;
	return route;
}

static void add_rows(struct heat_type *heat, const struct data_type *type, uint64_t start,
		     uint32_t depth, const route_vec *routes)
{
	AUTO_VEC route_vec inside = {};
	for (size_t i = 0; i < type->member_count && heat->fields.len < MOST_ROWS; i++) {
		const struct type_member *member = &type->members[i];
		struct heat_field row = { member, start + member->offset, type_hole_after(type, i),
					  depth };
		uint32_t index = heat->fields.len;
		inside.len = 0;
		vec_for_each(at, routes) {
			const struct route *route = *at;
			if (route->members[depth] != member)
				continue;
			heat_add(&row.heat, &route->site->heat);
			route->site->field = index;
			if (route->depth > depth + 1)
				vec_push(&inside, route);
			else
				row.is_shared |= route->is_shared;
		}
		vec_push(&heat->fields, row);
		const struct data_type *inner = type_innermost(member->type);
		if ((inside.len || inner->is_anonymous) && depth < FIELD_MOST_STEPS)
			add_rows(heat, inner, row.offset, depth + 1, &inside);
		heat->fields.at[index].end = heat->fields.len;
	}
}

void heat_type_lay_out(struct heat_type *type)
{
	AUTO_FREE struct route *routes = xcalloc(type->sites.len, sizeof(*routes));
	AUTO_VEC route_vec all = {};
	for (size_t i = 0; i < type->sites.len; i++) {

		routes[i] = route_of(type->type, &type->sites.at[i]);
		vec_push(&all, &routes[i]);
	}
	add_rows(type, type->type, 0, 0, &all);
}
