#include "studio/scene/volume/ccp4_header.h"

#include <cstdio>
#include <gemmi/ccp4.hpp>

namespace
{

void copy_geometry(const gemmi::Ccp4<float> &map, fly_ccp4_header *header)
{
    const std::array<int, 3> positions = map.axis_positions();
    for (int i = 0; i < 3; i++) {
        header->sides[i] = map.header_i32(1 + i);
        header->starts[i] = map.header_i32(5 + i);
        header->samples[i] = map.header_i32(8 + i);
        header->axes[positions[static_cast<size_t>(i)]] = i;
        header->origin[i] = map.header_float(50 + i);
        for (int j = 0; j < 3; j++) {
            header->cell[i][j] = map.grid.unit_cell.orth.mat[i][j];
        }
    }
    if (map.grid.spacegroup == nullptr) {
        return;
    }
    for (const gemmi::Op operation : map.grid.spacegroup->operations()) {
        for (size_t k = 0; k < 12; k++) {
            header->operations[header->operation_count][k / 4][k % 4] =
                static_cast<double>(k % 4 < 3 ? operation.rot[k / 4][k % 4] : operation.tran[k / 4]) / gemmi::Op::DEN;
        }
        header->operation_count++;
    }
}

} // namespace

fly_result fly_ccp4_header_read(const char *bytes, size_t size, fly_ccp4_header *header, fly_error *error)
{
    constexpr int imod_stamp = 1146047817;
    try {
        gemmi::Ccp4<float> map;
        gemmi::MemoryStream stream(bytes, size);
        map.read_ccp4_header(stream, "the header is cut short or corrupt");
        *header = {};
        header->mode = map.header_i32(4);
        header->is_big_endian = map.same_byte_order != gemmi::is_little_endian();
        header->size = 1024 + static_cast<size_t>(static_cast<uint32_t>(map.header_i32(24)));
        header->least = map.header_float(20);
        header->greatest = map.header_float(21);
        header->mean = map.header_float(22);
        header->deviation = map.header_float(55);
        header->has_unsigned_bytes =
            map.header_i32(39) == imod_stamp ? (map.header_i32(40) & 1) == 0 : header->greatest > 127;
        header->space_group = map.header_i32(23);
        header->is_skewed = map.header_i32(25) == 1;
        copy_geometry(map, header);
        return FLY_OK;
    } catch (const std::exception &failure) {
        if (error != nullptr) {
            *error = {};
            error->code = FLY_ERROR_FILE;
            std::snprintf(error->message, sizeof error->message, "%s", failure.what());
        }
        return FLY_ERROR_FILE;
    }
}
