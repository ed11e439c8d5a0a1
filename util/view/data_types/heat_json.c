#include "util/view/data_types/declaration.h"
#include "util/view/data_types/heat_view.h"
#include "util/view/json.h"

struct document {
	const struct heat_map *map;
	const struct heat_style *style;
	struct text text; /* for one string at a time */
};

/* Takes over the object, and gives it back. */
static json_t *with_heat(json_t *object, const struct heat *heat, const struct heat *whole)
{
	json_put(object, "share", json_real(heat_share(heat, whole)));
	json_put_count(object, "samples", heat->samples);
	json_put_count(object, "period", heat->period);
	json_put_count(object, "reads", heat->reads);
	json_put_count(object, "writes", heat->writes);
	return object;
}

static json_t *dso_json(struct document *document, uint32_t dso)
{
	return json_name(machine_dso(document->map->profile->machine, dso)->name);
}

static json_t *sites_json(struct document *document, const struct heat_type *type, uint32_t field)
{
	json_t *sites = json_array();
	vec_for_each(site, &type->sites) {
		if (site->field != field)
			continue;
		heat_site_add_place(&document->text, document->map, site);
		json_t *object = json_pack("{so}", "place", json_take_text(&document->text));
		json_put(object, "dso", dso_json(document, site->place.dso));
		json_put_count(object, "offset", site->access.offset);
		json_put_count(object, "size", site->access.size);
		json_put(object, "indexed", json_boolean(site->access.is_indexed));
		json_array_append_new(sites, with_heat(object, &site->heat, &type->heat));
	}
	return sites;
}

static json_t *member_json(struct document *document, const struct type_member *member,
			   uint64_t offset, uint8_t bit_offset)
{
	json_t *object = json_pack("{so}", "name", json_name(member->name));
	declare_member_type(&document->text, member);
	declare_member_name(&document->text, member);
	json_put(object, "declaration", json_take_text(&document->text));
	json_put_count(object, "offset", offset);
	json_put_count(object, "size", member->size);
	json_put_count(object, "cacheline", offset / document->map->profile->cacheline_size);
	if (member->bit_size) {
		json_put_count(object, "bit_offset", bit_offset);
		json_put_count(object, "bit_size", member->bit_size);
	}
	return object;
}

static json_t *fields_json(struct document *document, const struct heat_type *type, uint32_t first,
			   uint32_t end)
{
	json_t *fields = json_array();
	for (uint32_t index = first; index < end; index = type->fields.at[index].end) {
		const struct heat_field *row = &type->fields.at[index];
		if (!row->heat.samples && document->style->skip_empty)
			continue;
		json_t *object =
			member_json(document, row->member, row->offset, row->member->bit_offset);
		json_put_count(object, "hole", row->hole);
		json_put(object, "shared", json_boolean(row->is_shared));
		with_heat(object, &row->heat, &type->heat);
		json_put(object, "instructions", sites_json(document, type, index));
		json_put(object, "fields", fields_json(document, type, index + 1, row->end));
		json_array_append_new(fields, object);
	}
	return fields;
}

static json_t *advice_json(struct document *document, const struct heat_type *type)
{
	const struct layout_advice *advice = type->advice;
	if (!advice)
		return json_null();
	json_t *object = json_object(), *fields = json_array();
	json_put_count(object, "hot_lines_before", advice->hot_lines_before);
	json_put_count(object, "hot_lines_after", advice->hot_lines_after);
	json_put_count(object, "size", advice->size);
	declare_advice(&document->text, type->type, advice, document->map->profile->cacheline_size);
	json_put(object, "definition", json_take_text(&document->text));
	vec_for_each(placed, &advice->members) {
		json_t *field =
			member_json(document, placed->member, placed->offset, placed->bit_offset);
		json_put(field, "hot", json_boolean(placed->is_hot));
		json_array_append_new(fields, field);
	}
	json_put(object, "fields", fields);
	return object;
}

static json_t *type_json(struct document *document, const struct heat_event *event,
			 const struct heat_type *type)
{
	json_t *object = json_pack("{so}", "name", json_name(type->type->name));
	json_put(object, "typedef", json_name(type->type->alias));
	json_put(object, "dso", dso_json(document, type->dso));
	json_put_count(object, "size", type->type->size);
	json_put_count(object, "alignment", type->type->alignment);
	json_put(
		object, "starts_cacheline",
		json_boolean(type_starts_line(type->type, document->map->profile->cacheline_size)));
	with_heat(object, &type->heat, &event->total);
	json_put(object, "instructions", sites_json(document, type, HEAT_NO_FIELD));
	json_put(object, "fields", fields_json(document, type, 0, type->fields.len));
	json_put(object, "advice", advice_json(document, type));
	return object;
}

static json_t *event_json(struct document *document, const struct heat_event *event)
{
	json_t *object = json_pack("{so}", "name", json_name(event->name));
	json_put_count(object, "samples", event->total.samples);
	json_put_count(object, "period", event->total.period);
	json_put(object, "off_stack", with_heat(json_object(), &event->off_stack, &event->total));
	json_put(object, "off_stack_typed",
		 with_heat(json_object(), &event->off_stack_typed, &event->off_stack));
	json_t *untyped = json_array(), *types = json_array();
	for (enum type_gap gap = GAP_NONE + 1; gap < GAP_COUNT; gap++) {
		if (event->gaps[gap].samples)
			json_array_append_new(
				untyped, with_heat(json_pack("{ssss}", "reason", type_gap_name(gap),
							     "label", type_gap_label(gap)),
						   &event->gaps[gap], &event->total));
	}
	vec_for_each(type, &event->types) {
		if (document->style->show_types && heat_style_shows(document->style, event, type))
			json_array_append_new(types, type_json(document, event, type));
	}
	json_put(object, "untyped", untyped);
	json_put(object, "types", types);
	return object;
}

json_t *heat_json(const struct heat_map *map, const struct heat_style *style)
{
	struct document document = { map, style };
	json_t *root = json_object(), *events = json_array();
	json_put_count(root, "cacheline_size", map->profile->cacheline_size);
	vec_for_each(event, &map->events)
		json_array_append_new(events, event_json(&document, event));
	json_put(root, "events", events);
	text_release(&document.text);
	return root;
}

void heat_print_json(const struct heat_map *map, const struct heat_style *style, FILE *out)
{
	json_print(heat_json(map, style), out);
}
