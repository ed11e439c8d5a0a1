/* The parts of arch_x86, each from a file of its own. */
#pragma once

extern const struct insn_ops x86_insn_ops;
extern const struct frame_ops x86_frame_ops;
extern const struct link_ops x86_link_ops;
extern const struct mem_event_ops x86_mem_event_ops;
