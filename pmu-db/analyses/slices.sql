-- Slices by name: how many, and their total, self, least, median, mean and greatest duration.
-- A slice that never ended is counted, and has no duration.
-- Time within another slice of the same name adds nothing to the total.
WITH inner_time AS (
	SELECT parent.id, sum(max(min(child.dur, parent.ts + parent.dur - child.ts), 0)) AS dur
	FROM slice child JOIN slice parent ON parent.id = child.parent_id
	WHERE child.dur > 0 GROUP BY parent.id
), timed AS (
	SELECT name, nullif(slice.dur, -1) AS dur, coalesce(inner_time.dur, 0) AS inner_dur,
		max(ts + max(slice.dur, 0)) OVER (PARTITION BY name, track_id ORDER BY ts, id
			ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) - ts AS covered_dur,
		row_number() OVER (PARTITION BY name ORDER BY slice.dur = -1, slice.dur) AS place,
		sum(slice.dur != -1) OVER (PARTITION BY name) AS n
	FROM slice LEFT JOIN inner_time USING (id)
)
SELECT name, count(*) AS count, count(*) - count(dur) AS unended,
	sum(max(dur - max(coalesce(covered_dur, 0), 0), 0)) AS total_ns,
	sum(max(dur - inner_dur, 0)) AS self_ns, min(dur) AS min_ns,
	avg(dur) FILTER (WHERE place IN ((n + 1) / 2, n / 2 + 1)) AS median_ns,
	avg(dur) AS mean_ns, max(dur) AS max_ns
FROM timed GROUP BY name ORDER BY total_ns DESC, name;
