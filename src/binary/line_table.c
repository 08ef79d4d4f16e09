/* The rows of a function that the linker discards stay in the table, and count up from address 0.
 * If it was large they reach the addresses of live code, and libdw sorts them in among its rows. To
 * tell them apart we run the table's program ourselves. */
#include "binary/line_table.h"

#include <dwarf.h>

struct hl_line_table hl_line_table_of(const struct hl_debug_info *info, struct hl_debug_unit *unit)
{
    struct hl_line_table table = { 0 };
    struct cursor cursor = {
        hl_str_from(info->line_tables, hl_die_number(&unit->die, DW_AT_stmt_list)), 4
    };
    uint64_t length = take_number(&cursor, 4);
    if (length == UINT32_MAX) {
        cursor.offset_size = 8;
        length = take_number(&cursor, 8);
    }
    cursor.rest = take(&cursor, length);
    table.version = (unsigned)take_number(&cursor, 2);
    take(&cursor, table.version >= 5 ? 2 : 0); /* the sizes of an address and of a segment */
    uint64_t header_length = take_number(&cursor, cursor.offset_size);
    table.program.rest = hl_str_from(cursor.rest, header_length);
    table.instruction_size = (uint8_t)take_number(&cursor, 1);
    take(&cursor, table.version >= 4 ? 2 : 1); /* operations in an instruction; default_is_stmt */
    table.line_base = (int8_t)take_number(&cursor, 1);
    table.line_range = (uint8_t)take_number(&cursor, 1);
    table.first_special_opcode = (uint8_t)take_number(&cursor, 1);
    table.operand_counts = take(&cursor, table.first_special_opcode - 1U);
    table.lists = cursor;
    return table;
}

/* The registers that we follow. */
struct row {
    uint64_t address;
    uint32_t line;
    bool ends, is_discarded;
};

static uint64_t key_of(struct row row)
{
    return hl_hash(hl_hash(row.ends, row.address), row.line);
}

static uint64_t take_signed_leb128(struct cursor *cursor)
{
    size_t before = cursor->rest.length;
    uint64_t value = take_leb128(cursor);
    size_t bits = 7 * (before - cursor->rest.length);
    return bits && bits < 64 ? hl_sign_extend(value, (unsigned)bits) : value;
}

/* These run one instruction, and return whether it makes a row. */

static bool run_extended(struct cursor *program, struct row *row)
{
    uint64_t length = take_leb128(program);
    struct cursor instruction = { .rest = take(program, length) };
    uint64_t opcode = take_number(&instruction, 1);
    if (opcode == DW_LNE_set_address) {
        row->address = take_number(&instruction, sizeof row->address);
        row->is_discarded |= row->address <= HL_LAST_DISCARDED_ADDRESS;
    }
    row->ends = opcode == DW_LNE_end_sequence;
    return row->ends;
}

static uint64_t advance_of(const struct hl_line_table *table, unsigned special_opcode)
{
    uint64_t instructions = (special_opcode - table->first_special_opcode) / table->line_range;
    return instructions * table->instruction_size;
}

static bool run_instruction(struct hl_line_table *table, struct row *row)
{
    struct cursor *program = &table->program;
    unsigned opcode = (unsigned)take_number(program, 1);
    if (opcode >= table->first_special_opcode) {
        row->address += advance_of(table, opcode);
        row->line += table->line_base + (opcode - table->first_special_opcode) % table->line_range;
        return true;
    }
    switch (opcode) {
    case 0:
        return run_extended(program, row);
    case DW_LNS_advance_pc:
        row->address += take_leb128(program) * table->instruction_size;
        return false;
    case DW_LNS_const_add_pc:
        row->address += advance_of(table, UINT8_MAX);
        return false;
    case DW_LNS_fixed_advance_pc:
        row->address += take_number(program, 2);
        return false;
    case DW_LNS_advance_line:
        row->line += (uint32_t)take_signed_leb128(program);
        return false;
    default:
        for (uint8_t left = (uint8_t)table->operand_counts.at[opcode - 1]; left; left--)
            take_leb128(program);
        return opcode == DW_LNS_copy;
    }
}

/* Counts, by key, the discarded rows from address `lowest` on. */
static void count_discarded(struct hl_map *counts, struct hl_line_table table, uint64_t lowest)
{
    if (!table.line_range || table.operand_counts.length + 1 != table.first_special_opcode)
        return;
    for (struct row row = { .line = 1 }; table.program.rest.length;) {
        if (run_instruction(&table, &row) && row.is_discarded && row.address >= lowest) {
            uint32_t *count = hl_map_slot(counts, key_of(row));
            *count = *count == HL_NONE ? 1 : *count + 1;
        }
        if (row.ends)
            row = (struct row){ .line = 1 };
    }
}

static struct row registers_of(Dwarf_Line *entry)
{
    struct row row = { 0 };
    int line = 0;
    dwarf_lineaddr(entry, &row.address);
    dwarf_lineno(entry, &line);
    dwarf_lineendsequence(entry, &row.ends);
    row.line = (uint32_t)line;
    return row;
}

static bool count_off(struct hl_map *counts, struct row row)
{
    uint32_t count = hl_map_get(counts, key_of(row));
    if (count == HL_NONE || count == 0)
        return false;
    *hl_map_slot(counts, key_of(row)) = count - 1;
    return true;
}

void hl_read_rows(const struct hl_debug_info *info, struct hl_debug_unit *unit)
{
    Dwarf_Lines *all;
    size_t count;
    if (dwarf_getsrclines(&unit->die, &all, &count) != 0 || !count)
        return;
    struct hl_map discarded = { 0 };
    if (registers_of(dwarf_onesrcline(all, 0)).address <= HL_LAST_DISCARDED_ADDRESS)
        count_discarded(&discarded, hl_line_table_of(info, unit), info->ranges.at[0].start);
    HL_RESERVE(&unit->rows, count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *entry = dwarf_onesrcline(all, i);
        if (!discarded.entries.count || !count_off(&discarded, registers_of(entry)))
            HL_PUSH(&unit->rows, entry);
    }
    hl_map_free(&discarded);
}
