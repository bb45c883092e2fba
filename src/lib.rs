mod limits;
mod report;
mod text;
mod verdict;
