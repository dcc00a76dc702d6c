package bench

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// fabricate builds results from lines of "case | runs | runs ...", with a column for each
// configuration. A run is "seconds", "seconds=answer", "timeout" or "error".
func fabricate(t *testing.T, configurations []string, lines ...string) *Results {
	t.Helper()
	p := &Plan{Repetitions: 1, Timeout: 100, Tolerance: defaultTolerance, Baseline: configurations[0]}
	r := &Results{Plan: p, runs: map[string][]Run{}}
	for _, name := range configurations {
		p.Configurations = append(p.Configurations, PlannedConfiguration{Name: name, Hash: name, External: name == "peer"})
	}
	p.Pairs = []Pair{{configurations[0], configurations[len(configurations)-1]}}
	for _, line := range lines {
		columns := strings.Split(line, " | ")
		c := PlannedCase{Name: columns[0], Hash: columns[0]}
		p.Cases = append(p.Cases, c)
		for k, column := range columns[1:] {
			for word := range strings.FieldsSeq(column) {
				run := Run{Hash: runHash(c, p.Configurations[k]), Seconds: p.Timeout, PeakBytes: 3 * mebibyte}
				seconds, answer, _ := strings.Cut(word, "=")
				if x, err := strconv.ParseFloat(seconds, 64); err == nil {
					run.Seconds, run.Answer = x, "1"+answer
				} else if run.TimedOut = word == "timeout"; !run.TimedOut {
					run.Error = word
				}
				r.add(record{Run: &run})
			}
		}
	}
	return r
}

func rowsOf(t Table) []string {
	var rows []string
	for _, row := range t.Rows {
		var texts []string
		for _, c := range row {
			texts = append(texts, c.Text)
		}
		rows = append(rows, strings.Join(texts, "|"))
	}
	return rows
}

func TestReport(t *testing.T) {
	r := fabricate(t, []string{"a", "b"},
		"clear | 4 4.1 3.9 | 1 1.1 0.9",
		"noisy | 1 2 1.5 | 1 1.5 1.1",
		"loses | 2 2 2 | 3 3 3",
		"stuck | timeout | 10 10 10",
	).Report()
	require.Equal(t, []string{
		"clear|4.00|3.00|1.00|3.00|1.00|b",
		"noisy|1.50|3.00|1.20|3.00|1.20|tie: b, a",
		"loses|2.00|3.00|3.00|3.00|2.00|a",
		"stuck|timeout||10.0|3.00|10.0|b",
	}, rowsOf(r.times()))
	require.Equal(t, []string{
		"sum|108|9.00|15.2|12.0|14.2", "min|1.50|3.00|1.00|3.00|1.00", "max|100|3.00|10.0|3.00|10.0",
		"median|3.00|3.00|2.10|3.00|1.60", "mean|26.9|3.00|3.80|3.00|3.55",
	}, rowsOf(r.totals()))
	differences := r.differences(Pair{"a", "b"})
	require.Equal(t, []string{
		"clear|4.00|1.00|-3.00|-75.0|faster", "noisy|1.50|1.20|-0.300|-20.0|tied",
		"loses|2.00|3.00|+1.00|+50.0|slower", "stuck|timeout|10.0|||",
	}, rowsOf(differences[0]))
	require.Equal(t, "sum|-2.30|-30.7", rowsOf(differences[1])[0], "2.3 of 7.5 seconds")
	require.Equal(t, []string{"1–2 s|0|0|1|0", "2–5 s|1|1|0|0", "100–200 s|0|1|0|0", "total|1|2|1|0"}, rowsOf(r.wins()))
	require.Equal(t, "Recommended default: b", r.recommendation().Title)
	require.Equal(t, []string{"loses|a|2.00|3.00|+1.00|+50.0"}, rowsOf(r.recommendation()))
}

// For three runs each with a standard deviation of 1, Student's table puts the edge at 2.776·√(2/3) = 2.267.
func TestNoise(t *testing.T) {
	for line, leaders := range map[string]int{
		"c | 9 10 11 | 11.25 12.25 13.25": 2,
		"c | 9 10 11 | 11.28 12.28 13.28": 1,
		"c | 10 10 | 10.1 10.1":           2,
		"c | 10 | 10.9":                   2,
		"c | 10 | 11.1":                   1,
	} {
		require.Len(t, fabricate(t, []string{"a", "b"}, line).Report().rows[0].leaders, leaders, line)
	}
}

func TestBadAnswersCannotWin(t *testing.T) {
	results := fabricate(t, []string{"a", "b", "c"},
		"outvoted | 9 | 5=.000001 | 1=.1",
		"split | 9 | 1=.1 | error",
		"erratic | 9 9 | 9 9 | 1 1=.1",
		"known | 9=.5 | 1 | 1",
	)
	results.Plan.Cases[3].Expected = []string{"1.4", "3/2"}
	var got [][]status
	r := results.Report()
	for _, row := range r.rows {
		got = append(got, []status{row.outcomes[0].status, row.outcomes[1].status, row.outcomes[2].status})
		require.NotContains(t, row.leaders, 2)
	}
	require.Equal(t, [][]status{
		{solved, solved, disagrees}, {disagrees, disagrees, failed}, {solved, solved, disagrees}, {solved, wrong, wrong},
	}, got)
	require.Equal(t, 0, r.recommended())
}

func TestAgrees(t *testing.T) {
	require.True(t, agrees("Infinity", []string{"inf"}, 1e-6))
	require.True(t, agrees("True", []string{"true"}, 1e-6))
	require.False(t, agrees("1e300", []string{"inf"}, 1e-6))
	require.False(t, agrees("1e-300", []string{"0"}, 1e-6))
	require.False(t, agrees("NaN", []string{"1"}, 1e-6))
}

func TestRecommendation(t *testing.T) {
	require.Equal(t, 1, fabricate(t, []string{"a", "b", "peer"}, "c | 9 | 5 | 1").Report().recommended())
	require.Equal(t, 0, fabricate(t, []string{"a", "b"}, "c | 9 | 8.9").Report().recommended(), "noise changes no default")
	require.Equal(t, "Recommended default: none", fabricate(t, []string{"a"}, "c | error").Report().recommendation().Title)
}

func TestCompare(t *testing.T) {
	before := fabricate(t, []string{"a"}, "c | 10 10.1 9.9")
	for runs, regressions := range map[string]int{
		"12 12.1 11.9": 1, "10.8 10.9 10.7": 0, "8 12 16": 0, "5 5 5": 0, "timeout": 1, "error": 1, "10=.1": 1, "": 1,
	} {
		c, err := Compare(before, fabricate(t, []string{"a"}, "c | "+runs), 0.1)
		require.NoError(t, err)
		require.Equal(t, regressions, c.Regressions, runs)
	}
	_, err := Compare(before, fabricate(t, []string{"a"}, "other | 1"), 0.1)
	require.ErrorContains(t, err, "in common")
}

func TestNamesStayText(t *testing.T) {
	r := fabricate(t, []string{"=1+1", "<script>"}, "@x<b> | 2 | 1").Report()
	var page, sheet, plain strings.Builder
	require.NoError(t, WriteHTML(&page, r.Tables(), r.Charts()))
	require.NotContains(t, page.String(), "<script>")
	require.Contains(t, page.String(), "@x&lt;b&gt;")
	require.Equal(t, 2, strings.Count(page.String(), `src="data:image/svg`))

	require.NoError(t, WriteCSV(&sheet, r.Tables()))
	records, err := csv.NewReader(strings.NewReader(sheet.String())).ReadAll()
	require.NoError(t, err)
	require.Contains(t, records, []string{"Mean time and peak memory", "'@x<b>", "'=1+1 s", "2", ""})
	require.Contains(t, records, []string{"From =1+1 to <script>", "'@x<b>", "difference %", "-50", "good"})

	require.NoError(t, WriteText(&plain, r.Tables(), true))
	require.Contains(t, plain.String(), "\x1b[32m-50.0\x1b[0m")
}
