//! Arithmetic over named counts: `1000*{L1-dcache-load-misses}/{instructions}`.

use std::fmt;
use std::str::FromStr;

use crate::base::text::excerpt;

/// Bounds the depth of the tree, and with that the stack.
const MAX_OPERANDS: usize = 500;

/// A parsed expression. It is worked out as written, from left to right, so the last digit is predictable.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    root: Node,
    names: Vec<String>,
    text: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Number(f64),
    /// A position in `names`.
    Name(usize),
    Operation(Operator, Box<[Node; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NoValue {
    /// The position of the count in [`Expression::names`].
    Missing(usize),
    DivisionByZero,
    Overflow,
}

impl Expression {
    /// As it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names in braces, each once, in order of appearance.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// `value` is asked by position in [`Expression::names`], so that names are looked up once for many rows.
    #[inline]
    pub fn evaluate(&self, value: impl Fn(usize) -> Option<f64>) -> Result<f64, NoValue> {
        self.root.evaluate(&value)
    }

    /// Completes "X has no value: ...".
    pub fn explain(&self, reason: NoValue) -> String {
        match reason {
            NoValue::Missing(index) => format!("{} is missing", self.names[index]),
            NoValue::DivisionByZero => "it divides by zero".to_owned(),
            NoValue::Overflow => "it is too large".to_owned(),
        }
    }
}

impl Node {
    fn evaluate(&self, value: &impl Fn(usize) -> Option<f64>) -> Result<f64, NoValue> {
        let (operator, [left, right]) = match self {
            Self::Number(number) => return Ok(*number),
            Self::Name(index) => return value(*index).ok_or(NoValue::Missing(*index)),
            Self::Operation(operator, operands) => (operator, &**operands),
        };
        let (left, right) = (left.evaluate(value)?, right.evaluate(value)?);
        let result = match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide if right == 0.0 => return Err(NoValue::DivisionByZero),
            Operator::Divide => left / right,
        };
        if result.is_finite() { Ok(result) } else { Err(NoValue::Overflow) }
    }
}

/// What is wrong with an expression, and where.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed(String);

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Malformed {}

impl FromStr for Expression {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        Parser::parse(text, text)
    }
}

/// A user's `--metric NAME=EXPRESSION`.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    pub name: String,
    pub expression: Expression,
}

impl FromStr for Metric {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let is_name = |name: &str| !name.trim().is_empty() && !name.contains(['{', '}', ',']);
        let Some((name, expression)) = text.split_once('=').filter(|(name, _)| is_name(name)) else {
            let example = "MPKI=1000*{misses}/{instructions}";
            return Err(Malformed(format!(
                "expected NAME=EXPRESSION, as in {example}, with no comma in NAME"
            )));
        };
        Ok(Self { name: name.trim().to_owned(), expression: Parser::parse(text, expression)? })
    }
}

struct Parser<'a> {
    whole: &'a str,
    rest: &'a str,
    names: Vec<String>,
    operands: usize,
}

impl<'a> Parser<'a> {
    /// Parses `rest`, and counts places from the start of `whole`, which ends with it.
    fn parse(whole: &'a str, rest: &'a str) -> Result<Expression, Malformed> {
        let mut parser = Self { whole, rest, names: Vec::new(), operands: 0 };
        let root = parser.sum()?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("+, -, * or /"));
        }
        Ok(Expression { root, names: parser.names, text: rest.to_owned() })
    }

    fn sum(&mut self) -> Result<Node, Malformed> {
        self.chain([('+', Operator::Add), ('-', Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Result<Node, Malformed> {
        self.chain([('*', Operator::Multiply), ('/', Operator::Divide)], Self::operand)
    }

    fn chain(
        &mut self,
        operators: [(char, Operator); 2],
        operand: fn(&mut Self) -> Result<Node, Malformed>,
    ) -> Result<Node, Malformed> {
        let mut left = operand(self)?;
        while let Some((_, operator)) = operators.into_iter().find(|(sign, _)| self.take(*sign)) {
            left = Node::Operation(operator, Box::new([left, operand(self)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Node, Malformed> {
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            Err(self.expected(&format!("no more than {MAX_OPERANDS} operands")))
        } else if self.take('-') {
            Ok(Node::Operation(Operator::Subtract, Box::new([Node::Number(0.0), self.operand()?])))
        } else if self.take('(') {
            let inner = self.sum()?;
            if self.take(')') { Ok(inner) } else { Err(self.expected("an operator or )")) }
        } else if self.take('{') {
            self.name()
        } else {
            self.number()
        }
    }

    fn name(&mut self) -> Result<Node, Malformed> {
        let is_name = |name: &str| !name.trim().is_empty() && !name.contains('{');
        let Some((name, rest)) = self.rest.split_once('}').filter(|(name, _)| is_name(name)) else {
            return Err(self.expected("a name and its }"));
        };
        self.rest = rest;
        let known = self.names.iter().position(|known| known == name.trim());
        Ok(Node::Name(known.unwrap_or_else(|| {
            self.names.push(name.trim().to_owned());
            self.names.len() - 1
        })))
    }

    fn number(&mut self) -> Result<Node, Malformed> {
        let mut before = ' ';
        let is_past_number = |c: char| {
            let is_exponents_sign = matches!((before, c), ('e' | 'E', '+' | '-'));
            before = c;
            !(is_exponents_sign || matches!(c, '0'..='9' | '.' | 'e' | 'E'))
        };
        let (digits, rest) = self.rest.split_at(self.rest.find(is_past_number).unwrap_or(self.rest.len()));
        let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
        let number = number.ok_or_else(|| self.expected("a number, a ( or a name in braces"))?;
        self.rest = rest;
        Ok(Node::Number(number))
    }

    /// Skips blanks, and then `sign` if it is next.
    fn take(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> Malformed {
        let place = self.whole[..self.whole.len() - self.rest.len()].chars().count() + 1;
        Malformed(match self.rest {
            "" => format!("expected {what} at the end (character {place})"),
            rest => format!("expected {what} at character {place}, where '{}' begins", excerpt(rest)),
        })
    }
}
