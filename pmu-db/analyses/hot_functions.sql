-- Functions by what was sampled in them (self), and in them or what they called (total).
-- Inlined code counts under the function that holds it, and recursion counts once.
WITH RECURSIVE leaves AS (
	SELECT event, unit, callsite_id AS leaf, sum(weight) AS weight
	FROM (SELECT event, unit, callsite_id, weight FROM perf_sample
		UNION ALL SELECT event, unit, callsite_id, weight FROM profile_sample)
	GROUP BY 1, 2, 3
), callers AS (
	SELECT id AS leaf, frame_id, parent_id, 1 AS is_leaf FROM stack_profile_callsite
	WHERE id IN (SELECT leaf FROM leaves)
	UNION ALL
	SELECT leaf, c.frame_id, c.parent_id, 0
	FROM callers JOIN stack_profile_callsite c ON c.id = callers.parent_id
), functions AS (
	SELECT leaf, m.name AS module,
		coalesce(f.name, iif(m.name <> '' OR NOT rel_pc, '[unknown]', printf('0x%x', rel_pc)))
		AS function,
		max(is_leaf) AS is_leaf
	FROM callers JOIN stack_profile_frame f ON f.id = frame_id
	LEFT JOIN stack_profile_mapping m ON m.id = f.mapping GROUP BY 1, 2, 3
), totals AS (
	SELECT event, unit, sum(weight) AS whole FROM leaves GROUP BY 1, 2
)
SELECT l.event, l.unit, function, module, sum(weight * is_leaf) AS self,
	round(100.0 * sum(weight * is_leaf) / whole, 2) AS self_percent,
	sum(weight) AS total, round(100.0 * sum(weight) / whole, 2) AS total_percent
FROM functions JOIN leaves l USING (leaf) JOIN totals t ON t.event IS l.event AND t.unit IS l.unit
GROUP BY 1, 2, 3, 4 ORDER BY l.event, self DESC, total DESC, function;
