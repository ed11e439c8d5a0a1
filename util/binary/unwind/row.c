#include "util/binary/unwind/row.h"

#include "util/base/alloc.h"
#include "util/binary/part.h"

struct frame_table {
	Dwarf_CFI *cfi;
	struct dwarf_loan loan; /* owns `cfi`, for .debug_frame */
	pthread_mutex_t lock;
};

static struct frame_table *table_create(Dwarf_CFI *cfi, struct dwarf_loan loan)
{
	struct frame_table table = { cfi, loan, PTHREAD_MUTEX_INITIALIZER };
	return xmemdup(&table, sizeof(table));
}

static struct frame_table *eh_frame_create(struct binary *binary)
{
	Elf *elf = binary_elf(binary);
	if (!elf)
		return nullptr;
	return table_create(dwarf_getcfi_elf(elf), (struct dwarf_loan){});
}

static struct frame_table *debug_frame_create(struct binary *binary)
{
	struct dwarf_loan loan = binary_borrow_dwarf(binary, DWARF_FOR_FRAMES);
	return table_create(dwarf_getcfi(loan.dwarf), loan);
}

static void table_destroy(struct frame_table *table)
{
	if (table->loan.dwarf)
		dwarf_loan_return(&table->loan);
	else
		dwarf_cfi_end(table->cfi);
	free(table);
}

DEFINE_BINARY_PART(eh_frame_of, struct frame_table, eh_frame_create, table_destroy)
DEFINE_BINARY_PART(debug_frame_of, struct frame_table, debug_frame_create, table_destroy)

static struct row row_in(struct frame_table *table, uint64_t address)
{
	if (!table || !table->cfi)
		return (struct row){};
	struct row row = { .lock = lock_take(&table->lock) };
	if (dwarf_cfi_addrframe(table->cfi, address, &row.frame)) {
		lock_drop(&row.lock);
		return (struct row){};
	}
	row.return_column = dwarf_frame_info(row.frame, nullptr, nullptr, &row.is_signal);
	return row;
}

struct row row_find(struct binary *binary, uint64_t address)
{
	struct row row = row_in(eh_frame_of(binary), address);
	return row.frame ? row : row_in(debug_frame_of(binary), address);
}

void row_release(struct row *row)
{
	if (!row->frame)
		return;
	free(row->frame);
	lock_drop(&row->lock);
}

bool row_column(const struct row *row, int dwarf_reg, struct column *ret)
{
	if (dwarf_frame_register(row->frame, dwarf_reg, ret->room, &ret->ops, &ret->count))
		return false;
	ret->is_undefined = !ret->count && ret->ops;
	return true;
}
