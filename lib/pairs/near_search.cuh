// The GPU's search for neighbours. A block is one warp. It takes a cluster of
// targets and finds the single sources within the cutoff of their bounding box.
// Everything between the phases is in shared memory: the pair loop needs every
// register. Included within a namespace that defines scalar.

constexpr int CHUNK = 8; // consecutive candidates, for coalesced loads
constexpr int LOADS_IN_FLIGHT = 3;
constexpr int CHUNKS_PER_LOAD = WARP / CHUNK;
constexpr int CHUNKS_PER_PASS = LOADS_IN_FLIGHT * CHUNKS_PER_LOAD;
constexpr int WINDOW = 10 * CHUNKS_PER_PASS; // chunks that are listed at once
constexpr int BATCH = sizeof(scalar) == 4 ? 288 : 224;
constexpr int LENGTH_BITS = 4, IMAGE_BITS = 9;

static_assert(CHUNK <= ATOM_OVERREAD && 2 * MAX_IMAGES < 1 << IMAGE_BITS, "");

struct Workspace {
    point cluster[CLUSTER];
    point neighbour[BATCH];
    int neighbour_slot[BATCH];
    int2 chunk[WINDOW + CHUNKS_PER_PASS]; // first slot; images and length
    uint32_t centre[3];
    surroundings around;
};

struct Range {
    int first, end;
};

// Each group of CLUSTER lanes holds the same values.
HOT unsigned cluster_max(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int distance = CLUSTER / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

// Takes as many targets as belong together, and returns their end. A short
// cluster is padded with uncharged copies of its first.
template <bool IMAGES>
HOT int load_cluster(const near_job &job, const word_edges &edges,
                     Range targets, bool forwards, Workspace &work)
{
    const atom_type *atoms = static_cast<const atom_type *>(job.targets.atoms);
    const int slot = targets.first + int(threadIdx.x % CLUSTER);
    const atom_type leader = atoms[targets.first];
    atom_type atom = atoms[slot];
    uint32_t first[3], top[3], centre[3];

    UNROLL
    for (int i = 0; i < 3; i++) {
        first[i] = top_word(leader.word[i]);
        top[i] = top_word(atom.word[i]);
    }

    const bool joins = (slot < targets.end) &
                       joins_cluster(&job.search, job.targets.bins, first, top);

    if (!joins) {
        atom = leader;
        atom.charge = 0;
    }
    UNROLL
    for (int i = 0; i < 3; i++) {
        const uint32_t own = top_word(atom.word[i]);
        const uint32_t low = i == 2 ? first[i] : ~cluster_max(~own);

        centre[i] = low + (cluster_max(own) - low + 1) / 2;
    }

    const int32_t no_image[3] = {};
    const point own = relative_point(&edges, atom, centre, IMAGES, no_image);
    const float half[3] = {
        __uint_as_float(cluster_max(__float_as_uint(fabsf(float(own.x))))),
        __uint_as_float(cluster_max(__float_as_uint(fabsf(float(own.y))))),
        __uint_as_float(cluster_max(__float_as_uint(fabsf(float(own.z)))))};
    const surroundings around =
        surround(&job.search, job.sources.bins, centre, half, forwards, IMAGES);

    __syncwarp(); // no lane still reads the last cluster
    if (threadIdx.x < CLUSTER)
        work.cluster[threadIdx.x] = own;
    if (threadIdx.x == 0) {
        work.around = around;
        UNROLL
        for (int i = 0; i < 3; i++)
            work.centre[i] = centre[i];
    }
    __syncwarp();
    return targets.first +
           __popc(__ballot_sync(ALL_LANES, joins)) / (WARP / CLUSTER);
}

HOT int run_count(const Workspace &work)
{
    return work.around.count[0] * work.around.count[1] * work.around.count[2];
}

// Small quotients are exact in float, and cheaper so.
template <bool IMAGES> HOT int quotient(int dividend, int divisor)
{
    return IMAGES ? dividend / divisor
                  : int(__fdividef(float(dividend) + 0.5f, float(divisor)));
}

// Forwards, a pair is met from the column of lower a, then of lower b, and
// within one column from the lower slot. A cluster's own pairs are left out.
template <bool FORWARDS, bool IMAGES>
HOT run numbered_run(const near_job &job, const surroundings &around,
                     int number, int cluster_end)
{
    const int row = quotient<IMAGES>(number, around.count[1]);
    const int image = quotient<IMAGES>(row, around.count[0]);
    const int32_t away[3] = {around.first[0] + row - image * around.count[0],
                             around.first[1] + number - row * around.count[1],
                             around.first[2] + image};
    const int side = away[0] ? away[0] : away[1] ? away[1] : away[2];

    if (image >= around.count[2] || (FORWARDS && side < 0))
        return {};

    run found = run_at(&job.search, &job.sources, &around, away, IMAGES);

    if (FORWARDS && side == 0)
        found.first = cluster_end;
    return found;
}

// Each lane cuts one run into chunks. Lists a window of them, after so many
// skipped, and returns how many there are from there on.
template <bool FORWARDS, bool IMAGES>
HOT int list_chunks(const near_job &job, int first_run, int skipped,
                    int cluster_end, Workspace &work)
{
    const run own = numbered_run<FORWARDS, IMAGES>(
        job, work.around, first_run + int(threadIdx.x), cluster_end);
    const int chunks = int(unsigned(own.end - own.first + CHUNK - 1) / CHUNK);
    const int end = running_sum(chunks) - skipped;
    const int left = __shfl_sync(ALL_LANES, end, WARP - 1);
    int images = 0;

    UNROLL
    for (int i = 0; i < 3 && IMAGES; i++)
        images |= (own.image[i] + MAX_IMAGES) << (LENGTH_BITS + IMAGE_BITS * i);
    NO_UNROLL
    for (int n = max(end - chunks, 0); n < min(end, WINDOW); n++) {
        const int first = own.first + CHUNK * (n - (end - chunks));

        work.chunk[n] = make_int2(first, images + min(own.end - first, CHUNK));
    }
    if (threadIdx.x < CHUNKS_PER_PASS)
        work.chunk[min(left, WINDOW) + threadIdx.x] = make_int2(0, 0);
    __syncwarp();
    return left;
}

// Tests candidates from next_chunk on and packs those that pass, so that the
// pair loop runs with full warps. Returns their number.
template <bool IMAGES>
HOT int collect_batch(const near_job &job, const word_edges &edges,
                      int &next_chunk, int chunks, Workspace &work)
{
    const atom_type *atoms = static_cast<const atom_type *>(job.sources.atoms);
    const uint32_t centre[3] = {work.centre[0], work.centre[1], work.centre[2]};
    const float half[3] = {work.around.half[0], work.around.half[1],
                           work.around.half[2]};
    const unsigned lane = threadIdx.x, lower_lanes = (1u << lane) - 1;
    int count = 0;

    NO_UNROLL
    while (next_chunk < chunks && count + WARP * LOADS_IN_FLIGHT <= BATCH) {
        int2 chunk[LOADS_IN_FLIGHT];
        atom_type atom[LOADS_IN_FLIGHT];

        UNROLL
        for (int n = 0; n < LOADS_IN_FLIGHT; n++) {
            chunk[n] =
                work.chunk[next_chunk + n * CHUNKS_PER_LOAD + lane / CHUNK];
            chunk[n].x += int(lane % CHUNK);
            atom[n] = atoms[chunk[n].x];
        }
        UNROLL
        for (int n = 0; n < LOADS_IN_FLIGHT; n++) {
            const unsigned code = unsigned(chunk[n].y);
            int32_t image[3];

            UNROLL
            for (int i = 0; i < 3; i++)
                image[i] = int(code >> (LENGTH_BITS + IMAGE_BITS * i)) %
                               (1 << IMAGE_BITS) -
                           MAX_IMAGES;

            const point found =
                relative_point(&edges, atom[n], centre, IMAGES, image);
            const unsigned length = IMAGES ? code % (1u << LENGTH_BITS) : code;
            const bool keep =
                (lane % CHUNK < length) & within_reach(found, half);
            const unsigned kept = __ballot_sync(ALL_LANES, keep);
            const int place = count + __popc(kept & lower_lanes);

            if (keep) {
                work.neighbour[place] = found;
                work.neighbour_slot[place] = chunk[n].x;
            }
            count += __popc(kept);
        }
        next_chunk += CHUNKS_PER_PASS;
    }
    if (lane < (unsigned(-count) & (WARP - 1)))
        work.neighbour[count + lane] = {0, 0, 2 + half[2], 0};
    __syncwarp();
    return count;
}

// Calls meet(count, first) for each batch of the loaded cluster, at least once.
template <bool FORWARDS, bool IMAGES, class Meet>
HOT void for_each_batch(const near_job &job, const word_edges &edges,
                        int cluster_end, Workspace &work, Meet meet)
{
    int first_run = 0, skipped = 0;

    NO_UNROLL
    do {
        const int left = list_chunks<FORWARDS, IMAGES>(job, first_run, skipped,
                                                       cluster_end, work);
        int next_chunk = 0;

        NO_UNROLL
        do {
            const bool first = (first_run | skipped | next_chunk) == 0;

            meet(collect_batch<IMAGES>(job, edges, next_chunk,
                                       min(left, WINDOW), work),
                 first);
            __syncwarp();
        } while (next_chunk < min(left, WINDOW));
        skipped = left > WINDOW ? skipped + WINDOW : 0;
        first_run += left > WINDOW ? 0 : WARP;
    } while (first_run < run_count(work));
}

// A group is CLUSTER consecutive targets, which mostly make one cluster. Calls
// meet(cluster, count, first) for each batch of each of its clusters.
template <bool FORWARDS, bool IMAGES, class Meet>
HOT void for_each_cluster(const near_job &job, const word_edges &edges,
                          int group, Workspace &work, Meet meet)
{
    const int start = CLUSTER * group;
    const int end = start + min(CLUSTER, job.targets.count - start);

    NO_UNROLL
    for (Range cluster = {start, 0}; cluster.first < end;
         cluster.first = cluster.end) {
        cluster.end = load_cluster<IMAGES>(job, edges, {cluster.first, end},
                                           FORWARDS, work);
        for_each_batch<FORWARDS, IMAGES>(
            job, edges, cluster.end, work,
            [&](int count, bool first) { meet(cluster, count, first); });
    }
}
