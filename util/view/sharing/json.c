#include "util/view/sharing/json.h"

#include "util/view/sharing/text.h"

static void put_string(json_t *object, const char *key, const char *string)
{
	json_put(object, key, string ? json_string(string) : nullptr);
}

static json_t *numbers_json(const u32_vec *numbers)
{
	json_t *array = json_array();
	vec_for_each(number, numbers)
		json_array_append_new(array, json_integer(*number));
	return array;
}

static json_t *counts_json(const struct sharing *sharing, const struct memory_counts *counts)
{
	static const char *const names[TRANSFER_KINDS] = { "remote_hitm", "local_hitm",
							   "remote_peer", "local_peer", "other" };
	if (sharing->source == SHARING_TIMER)
		return nullptr;
	json_t *object = json_object(), *cycles = json_object();
	json_put_count(object, "loads", counts->loads);
	json_put_count(object, "stores", counts->stores);
	for (enum transfer kind = 0; kind < TRANSFER_KINDS; kind++) {
		const struct latency *latency = &counts->latencies[kind];
		if (kind != TRANSFER_NONE)
			json_put_count(object, names[kind], counts->transfers[kind]);
		json_put(cycles, names[kind],
			 latency->cycles
				 ? json_real((double)latency->cycles / (double)latency->loads)
				 : nullptr);
	}
	json_put(object, "mean_cycles", cycles);
	return object;
}

static void put_data(json_t *object, const struct sharing_data *data)
{
	put_string(object, "type", data->type_name);
	put_string(object, "field", data->field);
	json_put_count(object, "offset", data->offset);
}

static json_t *object_json(const struct sharing_data *data)
{
	json_t *object = json_pack("{ssss?}", "kind", object_kind_name(data->object), "name",
				   data->object_name);
	json_put(object, "offset",
		 data->object_name ? json_integer((json_int_t)data->object_offset) : nullptr);
	return object;
}

static void put_code(json_t *object, const struct sharing_code *code)
{
	put_string(object, "function", code->function);
	put_string(object, "file", code->file);
	json_put(object, "line", code->file ? json_integer(code->line) : nullptr);
	put_string(object, "binary", code->binary);
	json_put(object, "binary_offset", json_address(code->place.offset));
}

static json_t *access_json(const struct sharing *sharing, const struct sharing_access *access)
{
	json_t *object = json_object();
	put_data(object, &access->data);
	uint64_t index;
	json_put(object, "index",
		 sharing_data_index(&access->data, &index) ? json_integer((json_int_t)index)
							   : nullptr);
	json_put(object, "size", access->size ? json_integer(access->size) : nullptr);
	json_put(object, "address", json_address(access->address));
	json_put_count(object, "line_offset", access->line_offset);
	json_put(object, "in_worst_line", json_boolean(access->in_worst_line));
	json_put(object, "object", object_json(&access->data));
	put_string(object, "kind", sharing_access_kind(access));
	json_put(object, "writes", json_boolean(access->writes));
	json_put(object, "overlaps", json_boolean(access->overlaps));
	json_put(object, "pid", json_integer((int32_t)access->pid));
	json_put(object, "tid", json_integer((int32_t)access->tid));
	put_string(object, "comm", access->comm);
	json_put(object, "cpus", numbers_json(&access->cpus));
	put_code(object, &access->code);
	json_put(object, "percent", json_real(access->cost));
	json_put_count(object, "samples", access->samples);
	json_put_count(object, "evidence", access->evidence);
	json_put(object, "counts", counts_json(sharing, &access->counts));
	return object;
}

static json_t *distance_json(const struct sharing_distance *distance)
{
	json_t *object = json_object();
	json_put(object, "cpus", numbers_json(&distance->cpus));
	json_put(object, "one_core", json_boolean(distance->one_core));
	json_put(object, "cache",
		 distance->cache ? json_sprintf("L%u", distance->cache->level) : nullptr);
	json_put(object, "scheduler_domain", json_name(distance->domain));
	json_put(object, "numa_nodes", numbers_json(&distance->nodes));
	return object;
}

static json_t *fix_json(const struct sharing_fix *fix)
{
	json_t *edits = json_array();
	vec_for_each(edit, &fix->edits)
		json_array_append_new(edits, json_pack("{ssss?}", "name", edit->name, "declaration",
						       edit->declaration));
	return json_pack("{sssssoss?}", "kind", fix_kind_name(fix->kind), "advice", fix->advice,
			 "edits", edits, "caveat", fix->caveat);
}

static json_t *finding_json(const struct sharing *sharing, const struct sharing_finding *finding)
{
	json_t *object = json_object(), *accesses = json_array();
	json_put(object, "address", json_address(finding->address));
	json_put_count(object, "line_count", finding->line_count);
	put_string(object, "verdict", verdict_name(finding->verdict));
	json_put(object, "percent", json_real(finding->cost));
	json_put(object, "false_percent", json_real(finding->false_cost));
	put_string(object, "type", finding->subject->data.type_name);
	json_put(object, "object", object_json(&finding->subject->data));
	json_put(object, "shared", distance_json(&finding->distance));
	json_put(object, "counts", counts_json(sharing, &finding->counts));
	json_put(object, "fix", fix_json(&finding->fix));
	vec_for_each(access, &finding->accesses)
		json_array_append_new(accesses, access_json(sharing, access));
	json_put(object, "accesses", accesses);
	return object;
}

static json_t *basis_json(const struct sharing *sharing)
{
	const struct sharing_basis *basis = &sharing->basis;
	json_t *object = json_object();
	json_put_count(object, "samples", basis->samples);
	json_put_count(object, "with_address", basis->addressed);
	json_put_count(object, "threads", basis->threads);
	json_put_count(object, "cpus", basis->cpus);
	json_put(object, "seconds", json_real(basis->seconds));
	json_put_count(object, "shared_lines", basis->shared_lines);
	json_put(object, "minor_percent", json_real(basis->minor_cost));
	json_put(object, "unjudged_percent", json_real(basis->thin_cost));
	bool timer = sharing->source == SHARING_TIMER;
	json_put(object, "concurrent_percent", timer ? json_real(basis->concurrent) : nullptr);
	json_put(object, "undecodable_percent", timer ? json_real(basis->undecodable) : nullptr);
	json_put(object, "unresolved_percent", timer ? json_real(basis->unresolved) : nullptr);
	json_put(object, "counts", counts_json(sharing, &sharing->counts));
	return object;
}

json_t *sharing_json(const struct sharing *sharing)
{
	json_t *lines = json_array(), *unresolved = json_array();
	vec_for_each(finding, &sharing->findings)
		json_array_append_new(lines, finding_json(sharing, finding));
	vec_for_each(access, &sharing->unresolved) {
		json_t *object = json_object();
		put_data(object, &access->data);
		put_code(object, &access->code);
		json_put(object, "percent", json_real(access->cost));
		json_array_append_new(unresolved, object);
	}
	return json_pack("{sssisososo}", "source", sharing_source_name(sharing->source),
			 "cacheline_size", (int)sharing->cacheline_size, "lines", lines,
			 "unresolved", unresolved, "evidence", basis_json(sharing));
}
