/* The parts of arch_arm64, each from a file of its own. */
#pragma once

extern const struct insn_ops arm64_insn_ops;
extern const struct frame_ops arm64_frame_ops;
extern const struct link_ops arm64_link_ops;
extern const struct mem_event_ops arm64_mem_event_ops;
