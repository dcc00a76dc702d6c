package audit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
)

const exchange = declarations + "loopS(seq(a--m->b, b--n->a))"

func TestSpellingsOfTheSameLogs(t *testing.T) {
	system := parseInteraction(t, exchange)
	for _, text := range []string{
		"{[a] a!m.a?n; [b,c] b?m}",
		"\uFEFF{\r\n\t[ a ] a ! m .\r\n a?n ; // one\r\n\r\n[c,b] /* two */ b?m;\r\n}\r\n",
		"{[#any] a!m.a?n; [#any]; [b,c] b?m}",
	} {
		assert.Equal(t, "{\n  [a] a!m.a?n;\n  [b,c] b?m\n}\n", system.Alphabet().Format(readLogs(t, system, text)), text)
	}
	link := parseModules(t, example(t, "link.prism"))
	assert.Equal(t, "{\n  [sender] send.ack\n}\n", link.Alphabet().Format(readLogs(t, link, "[#any] sender!send.sender?ack")))
}

func TestMultiTraceErrors(t *testing.T) {
	alphabet := parseInteraction(t, exchange).Alphabet()
	for text, want := range map[string]string{
		"":                  `f:1:1: expected "[", found the end of the file`,
		"[z] z!m":           `f:1:2: the model has no lifeline "z"`,
		"[a] b?m":           `f:1:5: lifeline "b" does not belong to this log`,
		"{[a]; [#all]}":     `f:1:8: lifeline "a" is in two logs`,
		"{[a]; [#any] a!m}": `f:1:13: lifeline "a" is in two logs`,
		"[a] m":             `f:1:6: expected "!" or "?", found the end of the file`,
		"{[a] a!m\na?n}":    `f:2:1: expected ".", ";" or "}", found "a"`,
		"[a] a!m.":          `f:1:9: expected an action, found the end of the file`,
		"[a] /* a!m":        `f:1:5: this comment is never closed`,
	} {
		assert.EqualError(t, audit.NewReader(alphabet).MultiTrace(&syntax.Source{Name: "f", Text: text}), want)
	}
}

func TestPlainLogs(t *testing.T) {
	alphabet := parseModules(t, example(t, "link.prism")).Alphabet()
	read := func(group, text string) (*audit.Reader, error) {
		reader := audit.NewReader(alphabet)
		return reader, reader.Lines(&syntax.Source{Name: "group", Text: group}, &syntax.Source{Name: "f", Text: text})
	}
	reader, err := read("sender, channel", "send\r\n\r\n\tdeliver // late\r\nack")
	require.NoError(t, err)
	assert.Equal(t, "{\n  [sender,channel] send.deliver.ack\n}\n", alphabet.Format(reader.Logs))
	assert.Equal(t, "f:4:1", reader.Logs[0].Pos(2).String())

	reader, err = read("sender", "// old line ends\rsend\rack\r")
	require.NoError(t, err)
	assert.Equal(t, "{\n  [sender] send.ack\n}\n", alphabet.Format(reader.Logs))

	_, err = read("sender", "send\nsend ack\n")
	assert.EqualError(t, err, `f:2:6: expected the end of the line, found "ack"`)
	_, err = read("sendr", "")
	assert.EqualError(t, err, `group:1:1: the model has no module "sendr"; did you mean "sender"?`)
}

func FuzzLogs(f *testing.F) {
	for _, seed := range []string{"{[a] a!m.a?n; [b,c] b?m}", "[#all] a!m.b?x", "{[#any] sender!send; [receiver] deliver.store}", "send\nack\n", "a!m\n"} {
		f.Add(seed)
	}
	systems := []audit.System{parseInteraction(f, exchange), parseModules(f, example(f, "link.prism"))}
	f.Fuzz(func(t *testing.T, text string) {
		source := &syntax.Source{Name: "f", Text: text}
		for _, system := range systems {
			multi, plain := audit.NewReader(system.Alphabet()), audit.NewReader(system.Alphabet())
			for reader, err := range map[*audit.Reader]error{multi: multi.MultiTrace(source), plain: plain.Lines(&syntax.Source{Text: "#all"}, source)} {
				if err != nil {
					require.Regexp(t, `^f:\d+:\d+: `, err.Error())
					continue
				}
				result := check(t, system, reader.Logs, audit.Options{WantRun: true})
				require.Equal(t, result.Verdict == audit.Fail, result.Deviation != nil)
			}
		}
	})
}
